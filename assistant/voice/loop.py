"""Listening and answering aloud."""

import threading
from collections.abc import Callable

from assistant.voice.recognisers import Recogniser
from assistant.voice.settings import VoiceSettings


def has_microphone(settings: VoiceSettings) -> bool:
    """Whether the configured microphone can be opened now."""
    raise NotImplementedError


def run_voice(
    settings: VoiceSettings,
    recogniser: Recogniser,
    reply: Callable[[str], str],
    stop: threading.Event,
    follow_up: Callable[[str], str] | None = None,
) -> None:
    """Answer spoken questions until `stop` is set, retrying whenever a device fails.

    `reply` gets what was said after the wake word. `follow_up`, if given, gets what is said without one
    just after a reply, and must return "" for talk that it cannot answer. An empty reply is not spoken.
    """
    raise NotImplementedError
