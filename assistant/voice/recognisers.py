"""Speech to text: choosing, installing and loading an engine."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

from assistant.voice.audio import Samples
from assistant.voice.settings import VoiceSettings


class Recogniser(Protocol):
    """An offline speech engine."""

    @property
    def name(self) -> str:
        """The engine: "vosk" or "whisper"."""

    def transcribe(self, samples: Samples) -> str:
        """The words in 16 kHz mono samples; "" for noise or silence."""


def is_installed(settings: VoiceSettings, cache: Path) -> bool:
    """Whether `load_recogniser` has a model to load."""
    raise NotImplementedError


def install_recogniser(settings: VoiceSettings, cache: Path, say: Callable[[str], None]) -> None:
    """Fetch what is lacking, telling the user through `say`. Raises VoiceError if no engine can be had."""
    raise NotImplementedError


def load_recogniser(settings: VoiceSettings, cache: Path, vocabulary: Sequence[str]) -> Recogniser:
    """Load the installed engine, biased to this home's words. Never downloads; raises VoiceError."""
    raise NotImplementedError
