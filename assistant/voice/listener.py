"""The listening state machine: frames in, questions out. It knows no device and no clock but the frames."""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from assistant.voice.audio import FRAME, RATE, Samples
from assistant.voice.detectors import MIN_SPEECH_FRAMES
from assistant.voice.settings import VoiceSettings

WAIT_SECONDS = 6.0
"""From the wake word to giving up on a question."""
MAX_QUESTION_SECONDS = 15.0
WAKE_WORD_SECONDS = 1.3
"""The detector fires late, when a quick question has begun; so the whole wake word is kept with it."""
ONSET_SECONDS = 0.5
"""Kept from before the speech detector noticed anything."""
WAKE_TAIL_SECONDS = 0.3
"""Speech this soon after the detector fires may still be the wake word."""


class Detector(Protocol):
    """A yes or no for each frame."""

    def __call__(self, frame: Samples) -> bool:
        """Take the next frame."""

    def reset(self) -> None:
        """Forget the frames so far."""


class State(Enum):
    """What the listener is waiting for."""

    ASLEEP = auto()  # the wake word
    WAITING = auto()  # a question to begin
    HEARING = auto()  # its end


class Signal(Enum):
    """Something other than a question happened."""

    WOKEN = auto()
    TOO_LONG = auto()


@dataclass(frozen=True)
class Utterance:
    """A finished stretch of speech."""

    samples: Samples
    addressed: bool
    """Whether the wake word came before it. If not, it may be meant for someone else."""
    has_wake_word: bool = False
    """Whether the samples begin with the wake word."""


def _frames(seconds: float) -> int:
    return round(seconds * RATE / FRAME)


class Listener:
    """Finds questions in a stream of frames, holding only the last few seconds, in memory."""

    def __init__(self, settings: VoiceSettings, wake_word: Detector, speech: Detector) -> None:
        self._settings, self._wake_word, self._speech = settings, wake_word, speech
        self._recent: deque[Samples] = deque(maxlen=_frames(WAKE_WORD_SECONDS))
        self._kept: list[Samples] = []
        self._spoken: list[int] = []  # Indices into _kept.
        self._start = 0  # The index of the first frame after waking.
        self._patience = 0
        self._addressed = False
        self.state = State.ASLEEP

    def sleep(self) -> None:
        """Forget all sound and wait for the wake word."""
        self._recent.clear()
        self._kept, self._spoken = [], []
        self._wake_word.reset()
        self.state = State.ASLEEP

    def await_follow_up(self) -> None:
        """Take a question without the wake word, if one begins soon."""
        self._open(self._settings.follow_up_seconds, addressed=False)

    def feed(self, frame: Samples) -> Signal | Utterance | None:
        """Take the next frame."""
        self._recent.append(frame)
        if (self.state is State.ASLEEP or not self._addressed) and self._wake_word(frame):
            self._open(WAIT_SECONDS, addressed=True)
            return Signal.WOKEN
        if self.state is State.ASLEEP:
            return None
        if self._speech(frame):
            self._spoken.append(len(self._kept))
        self._kept.append(frame)
        if self.state is State.HEARING:
            return self._hear()
        self._wait()
        return None

    def _open(self, seconds: float, *, addressed: bool) -> None:
        self._kept, self._spoken = list(self._recent), []
        self._start, self._patience, self._addressed = len(self._kept), _frames(seconds), addressed
        self._speech.reset()
        self.state = State.WAITING

    def _quiet_frames(self) -> int:
        return len(self._kept) - 1 - self._spoken[-1]

    def _wait(self) -> None:
        earliest = self._start + (_frames(WAKE_TAIL_SECONDS) if self._addressed else 0)
        if sum(index >= earliest for index in self._spoken) >= MIN_SPEECH_FRAMES:
            self.state = State.HEARING
        elif self._spoken and self._quiet_frames() >= _frames(ONSET_SECONDS):
            self._spoken = []  # A clatter, or the end of the wake word.
        if not self._spoken and len(self._kept) - self._start >= self._patience:
            self.sleep()

    def _hear(self) -> Signal | Utterance | None:
        first, addressed = self._spoken[0], self._addressed
        if self._spoken[-1] - first >= _frames(MAX_QUESTION_SECONDS):
            self.sleep()  # Half a question could get a wrong answer, so it gets none.
            return Signal.TOO_LONG if addressed else None
        if self._quiet_frames() < _frames(self._settings.pause_seconds):
            return None
        begin = first - _frames(ONSET_SECONDS)
        run_on = begin <= self._start
        samples = np.concatenate(self._kept[0 if run_on else begin :])
        self.sleep()
        return Utterance(samples, addressed, has_wake_word=addressed and run_on)
