"""Vosk, the standard recogniser."""

import json
import logging
import zipfile
from collections.abc import Sequence
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from assistant.voice.audio import RATE, Samples, pcm
from assistant.voice.errors import VoiceError
from assistant.voice.folders import check_hash, staged
from assistant.voice.settings import VoiceSettings

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 15
MAX_ARCHIVE_BYTES = 2**31
ALTERNATIVES = 5
NAME_BONUS = 2.0  # In Vosk's log-likelihood units: enough to settle a near tie and no more.


def folder(settings: VoiceSettings, cache: Path) -> Path:
    """Where the model is, or will be."""
    if settings.vosk_model:
        return Path(settings.vosk_model).expanduser()
    return cache / f"vosk-{settings.vosk_sha256[:12].lower()}"


def is_model(path: Path) -> bool:
    """Whether the folder holds an unpacked Vosk model."""
    return (path / "am" / "final.mdl").is_file() or (path / "final.mdl").is_file()


def install(settings: VoiceSettings, cache: Path) -> None:
    """Download, check and unpack the model."""
    try:
        with staged(folder(settings, cache)) as scratch:
            archive = scratch / "model.zip"
            _download(settings.vosk_url, archive)
            check_hash(archive, settings.vosk_sha256, "the download")
            with zipfile.ZipFile(archive) as zipped:
                zipped.extractall(scratch / "unpacked")
            models = [path for path in (scratch / "unpacked").iterdir() if is_model(path)]
            if len(models) != 1:
                raise VoiceError("the archive does not hold one model folder")
            models[0].rename(scratch / "model")
    except (OSError, ValueError, HTTPException, zipfile.BadZipFile, VoiceError) as error:
        raise VoiceError(f"cannot get Vosk's model from {settings.vosk_url}: {error}") from error


def _download(url: str, path: Path) -> None:
    with urlopen(url, timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:  # noqa: S310
        while block := response.read(2**20):
            file.write(block)
            if file.tell() > MAX_ARCHIVE_BYTES:
                raise VoiceError("the download is too large to be a model")


def best_guess(guesses: list[dict[str, Any]], phrases: set[str]) -> str:
    """The text of Vosk's likeliest alternative, after a bonus for each of this home's phrases in it."""

    def score(guess: dict[str, Any]) -> float:
        mentions = sum(f" {phrase} " in f" {guess['text']} " for phrase in phrases)
        return float(guess["confidence"]) + NAME_BONUS * mentions

    return str(max(guesses, key=score)["text"]) if guesses else ""


class VoskEngine:
    """Open-vocabulary decoding. Given a phrase list, Vosk would force any talk into it."""

    name = "vosk"

    def __init__(self, path: Path, vocabulary: Sequence[str]) -> None:
        import vosk  # Loads a large library that Whisper's users do not need.

        vosk.SetLogLevel(-1)
        try:
            self._model = vosk.Model(str(path))
        except Exception as error:  # Vosk raises nothing more specific.
            raise VoiceError(f"Vosk cannot load {path}; delete or replace that folder") from error
        self._decoder = vosk.KaldiRecognizer
        self._phrases = {phrase.lower() for phrase in vocabulary}
        words = {word for phrase in self._phrases for word in phrase.split()}
        if unknown := sorted(word for word in words if self._model.vosk_model_find_word(word) < 0):
            log.warning("Vosk cannot say %s; give each an everyday alias", ", ".join(unknown))

    def transcribe(self, samples: Samples) -> str:
        """The likeliest words, leaning to this home's."""
        decoder = self._decoder(self._model, RATE)
        decoder.SetMaxAlternatives(ALTERNATIVES)
        parts = []
        for start in range(0, len(samples), RATE // 4):
            block = pcm(samples[start : start + RATE // 4])
            # Vosk ends an utterance at a pause; what came before it must be collected then.
            if decoder.AcceptWaveform(block):
                parts.append(self._best(decoder.Result()))
        parts.append(self._best(decoder.FinalResult()))
        return " ".join(" ".join(parts).replace("[unk]", "").split())

    def _best(self, result: str) -> str:
        return best_guess(json.loads(result).get("alternatives", []), self._phrases)
