"""Text to sound, and the chime."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from assistant.voice.audio import RATE, Samples, read_audio, silence
from assistant.voice.errors import VoiceError
from assistant.voice.settings import VoiceSettings

TIMEOUT_SECONDS = 15.0
MAX_REPLY_SECONDS = 300
LEAD_SECONDS = 0.25  # HDMI and Bluetooth speakers swallow the start of a sound while they wake.
ATTEMPTS = 2  # pyttsx3 is known to fail now and then.
WORKER = Path(__file__).with_name("pyttsx3_worker.py")


def synthesise(text: str, settings: VoiceSettings) -> Samples:
    """Speak `text` into 16 kHz samples, or raise VoiceError within ATTEMPTS * TIMEOUT_SECONDS."""
    if not any(character.isalnum() for character in text):
        return silence(0)
    for _ in range(ATTEMPTS - 1):
        try:
            return _attempt(text, settings)
        except VoiceError:
            continue
    return _attempt(text, settings)


def _attempt(text: str, settings: VoiceSettings) -> Samples:
    # A process of its own, because pyttsx3 can hang and prints to standard output. The text goes in by
    # pipe, since other users can read arguments; the file has no name, so a crash leaves nothing behind.
    with tempfile.TemporaryFile() as file:
        path = f"/dev/fd/{file.fileno()}"
        try:
            done = subprocess.run(
                [sys.executable, "-P", str(WORKER), path, str(settings.rate), settings.accent],
                input=text.encode(errors="replace"),
                capture_output=True,
                timeout=TIMEOUT_SECONDS,
                pass_fds=[file.fileno()],
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise VoiceError(f"pyttsx3 did not finish within {TIMEOUT_SECONDS:g} seconds") from error
        except OSError as error:
            raise VoiceError(f"cannot start pyttsx3: {error}") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise VoiceError(f"pyttsx3 failed (is espeak-ng installed?): {reason}")
        speech = read_audio(path, MAX_REPLY_SECONDS)
    if not speech.any():
        raise VoiceError("pyttsx3 made no sound")
    return np.concatenate([silence(LEAD_SECONDS), speech])


def chime() -> Samples:
    """Two rising notes that say "listening"."""
    time = np.arange(round(0.08 * RATE)) / RATE
    notes = [0.2 * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time) for pitch in (880, 1320)]
    return np.concatenate(notes).astype(np.float32)
