"""Sound as the rest of the package handles it: 16 kHz mono floats from -1 to 1."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from assistant.voice.errors import VoiceError

Samples = NDArray[np.float32]

RATE = 16_000
FRAME = 512
"""Samples in one step of listening (32 ms); the speech detector takes no other size."""
MAX_SECONDS = 30
"""The longest recording of a question. Anything longer is refused, since cutting it could drop a word."""


def read_audio(path: Path | str, max_seconds: float = MAX_SECONDS) -> Samples:
    """Read a WAV, FLAC, Ogg or MP3 file of any rate and any number of channels."""
    try:
        with Path(path).open("rb") as stream, soundfile.SoundFile(stream) as sound:
            rate = sound.samplerate
            if sound.frames > max_seconds * rate:
                raise VoiceError(
                    f"{path} lasts {sound.frames / rate:.1f} seconds; the limit is {max_seconds:g}"
                )
            channels = sound.read(dtype="float32", always_2d=True)
    except OSError as error:
        raise VoiceError(f"cannot read {path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise VoiceError(f"{path} is not a WAV, FLAC, Ogg or MP3 recording: {error.error_string}") from error
    return resample(np.clip(np.nan_to_num(channels), -1, 1).mean(axis=1), rate, RATE)


def resample(samples: Samples, source: float, target: float) -> Samples:
    """The same sound at another sample rate."""
    return np.asarray(samples if source == target else soxr.resample(samples, source, target), np.float32)


def silence(seconds: float) -> Samples:
    """That many seconds of nothing."""
    return np.zeros(round(seconds * RATE), np.float32)


def pcm(samples: Samples) -> bytes:
    """The samples as 16-bit integers."""
    return (np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes()
