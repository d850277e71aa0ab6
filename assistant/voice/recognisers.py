"""Speech to text: choosing, installing and loading an engine."""

import logging
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from assistant.voice import vosk_engine, whisper_engine
from assistant.voice.audio import MAX_SECONDS, RATE, Samples
from assistant.voice.detectors import SpeechDetector
from assistant.voice.errors import VoiceError
from assistant.voice.settings import VoiceSettings
from assistant.voice.transcripts import NameSpeller

log = logging.getLogger(__name__)


class Recogniser(Protocol):
    """An offline speech engine."""

    @property
    def name(self) -> str:
        """The engine: "vosk" or "whisper"."""

    def transcribe(self, samples: Samples) -> str:
        """The words in 16 kHz mono samples; "" for noise or silence."""


class HomeRecogniser:
    """An engine that is given only speech, and whose names are respelt. Threads may share it."""

    def __init__(self, engine: Recogniser, vocabulary: Sequence[str]) -> None:
        self.name = engine.name
        self._engine = engine
        self._speech = SpeechDetector()
        self._respell = NameSpeller(vocabulary)
        self._lock = threading.Lock()

    def transcribe(self, samples: Samples) -> str:
        """The words in 16 kHz mono samples; "" for noise or silence."""
        if len(samples) > MAX_SECONDS * RATE:
            raise VoiceError(f"a question may last at most {MAX_SECONDS} seconds")
        with self._lock:
            speech = self._speech.trim(samples)
            return self._respell(self._engine.transcribe(speech)) if len(speech) else ""


def _installed(settings: VoiceSettings, cache: Path) -> str | None:
    for name, engine in (("vosk", vosk_engine), ("whisper", whisper_engine)):
        if settings.recogniser in ("auto", name) and engine.is_model(engine.folder(settings, cache)):
            return name
    return None


def _no_model(settings: VoiceSettings) -> str:
    return f"vosk_model names {settings.vosk_model}, which holds no Vosk model (no am/final.mdl)"


def is_installed(settings: VoiceSettings, cache: Path) -> bool:
    """Whether `load_recogniser` has a model to load."""
    return _installed(settings, cache) is not None


def install_recogniser(settings: VoiceSettings, cache: Path, say: Callable[[str], None]) -> None:
    """Fetch what is lacking, telling the user through `say`. Raises VoiceError if no engine can be had."""
    if not is_installed(settings, cache) and settings.recogniser != "whisper":
        try:
            if settings.vosk_model:
                raise VoiceError(_no_model(settings))
            say("Downloading Vosk's speech model.")
            vosk_engine.install(settings, cache)
        except VoiceError as error:
            if settings.recogniser == "vosk":
                raise
            say(f"Vosk's model is out of reach: {error}")
            say('Using Whisper instead. To try Vosk again, set recogniser = "vosk" and repeat the set-up.')
    if not is_installed(settings, cache):
        say("Converting Whisper's model." if settings.whisper_model else "Downloading Whisper (290 MB).")
        whisper_engine.install(settings, cache)
    say(f"Speech is recognised by {str(_installed(settings, cache)).title()}.")


def load_recogniser(settings: VoiceSettings, cache: Path, vocabulary: Sequence[str]) -> Recogniser:
    """Load the installed engine, biased to this home's words. Never downloads; raises VoiceError.

    Put people first in `vocabulary`: Whisper takes only the first 50 phrases or so.
    """
    phrases = list(dict.fromkeys(" ".join(phrase.split()) for phrase in vocabulary if phrase.strip()))
    name = _installed(settings, cache)
    engine: Recogniser
    if name == "vosk":
        engine = vosk_engine.VoskEngine(vosk_engine.folder(settings, cache), phrases)
    elif name == "whisper":
        if settings.vosk_model and settings.recogniser == "auto":
            log.warning("Using Whisper: %s", _no_model(settings))
        # A quick question comes with its wake word, which must be spelt well enough to be dropped.
        hints = [settings.wake_word.replace("_", " ").title(), *phrases]
        engine = whisper_engine.WhisperEngine(whisper_engine.folder(settings, cache), hints, settings.threads)
    elif settings.vosk_model and settings.recogniser != "whisper":
        raise VoiceError(_no_model(settings))
    else:
        raise VoiceError(f"no speech model is installed in {cache}; run `homerecall setup`")
    return HomeRecogniser(engine, phrases)
