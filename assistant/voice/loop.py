"""Listening and answering aloud."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future

from assistant.voice.detectors import SpeechDetector, WakeWordDetector
from assistant.voice.devices import Microphone, SoundCard, open_sound_card, portaudio
from assistant.voice.errors import VoiceError
from assistant.voice.listener import Listener, Signal, Utterance
from assistant.voice.recognisers import Recogniser
from assistant.voice.settings import VoiceSettings
from assistant.voice.speaker import chime, synthesise
from assistant.voice.transcripts import asks_to_repeat, strip_wake_word

log = logging.getLogger(__name__)

THINK_SECONDS = 30.0
REPEAT_SECONDS = 120.0
"""An older answer may no longer be true, so it is not repeated."""
RETRY_SECONDS = (1.0, 2.0, 5.0, 10.0)

NOT_HEARD = "Sorry, I didn't catch that."
TOO_LONG = "Sorry, I couldn't tell where your question ended. Please ask again."
FAILED = "Sorry, something went wrong, and I have no answer."
NOTHING_TO_REPEAT = "I have no recent answer to repeat. Please ask again."


class Conversation:
    """Decides what to say to each utterance."""

    def __init__(
        self,
        settings: VoiceSettings,
        recogniser: Recogniser,
        reply: Callable[[str], str],
        follow_up: Callable[[str], str] | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._wake_word, self._recogniser, self._clock = settings.wake_word, recogniser, clock
        self._reply, self._follow_up = reply, follow_up
        self._last_words, self._last_time = NOTHING_TO_REPEAT, clock()

    def respond(self, utterance: Utterance) -> str:
        """The words to speak, or "" to stay silent. It neither raises nor outlasts THINK_SECONDS."""
        outcome: Future[tuple[str, bool]] = Future()

        def think() -> None:
            try:
                outcome.set_result(self._words(utterance))
            except Exception as error:  # noqa: BLE001 - raised again by result()
                outcome.set_exception(error)

        # Not an executor, whose stuck thread would keep the process from ending.
        threading.Thread(target=think, name="voice-answer", daemon=True).start()
        try:
            words, is_repeat = outcome.result(THINK_SECONDS)
        except Exception:
            log.exception("A spoken question could not be answered")
            words, is_repeat = FAILED if utterance.addressed else "", False
        if words and not is_repeat:
            self._last_words, self._last_time = words, self._clock()
        return words

    def _words(self, utterance: Utterance) -> tuple[str, bool]:
        text = self._recogniser.transcribe(utterance.samples)
        if utterance.has_wake_word:
            text = strip_wake_word(text, self._wake_word)
        if not text:
            return NOT_HEARD if utterance.addressed else "", False
        if asks_to_repeat(text):
            fresh = self._clock() - self._last_time <= REPEAT_SECONDS
            return self._last_words if fresh else NOTHING_TO_REPEAT, True
        answer = self._reply if utterance.addressed else self._follow_up
        return answer(text) if answer else "", False


def converse(
    settings: VoiceSettings,
    card: SoundCard,
    listener: Listener,
    conversation: Conversation,
    stop: threading.Event,
) -> None:
    """Listen and answer on open devices until `stop` is set or one fails."""
    while not stop.is_set():
        heard = listener.feed(card.read())
        if heard is Signal.WOKEN:
            card.signal(chime())
        elif heard is not None:
            words = conversation.respond(heard) if isinstance(heard, Utterance) else TOO_LONG
            if words:
                card.say(synthesise(words, settings), stop)
                # After a failure to hear, the room is likely full of talk that is not for us.
                if settings.follow_up_seconds and words not in (TOO_LONG, NOT_HEARD):
                    listener.await_follow_up()


def has_microphone(settings: VoiceSettings) -> bool:
    """Whether the configured microphone opens and sends sound. Ask before `run_voice`, which holds it."""
    try:
        with portaudio() as sounddevice:
            microphone = Microphone(sounddevice, settings.microphone)
            try:
                microphone.read()
            finally:
                microphone.close()
    except VoiceError:
        return False
    return True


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
    Both are called on threads of their own.
    """
    conversation = Conversation(settings, recogniser, reply, follow_up)
    listener = Listener(settings, WakeWordDetector(settings.wake_word), SpeechDetector())
    failures, complaint = 0, ""
    while not stop.is_set():
        try:
            with open_sound_card(settings) as card:
                card.read()
                log.info('Listening for "%s"', settings.wake_word.replace("_", " "))
                failures, complaint = 0, ""
                converse(settings, card, listener, conversation, stop)
        except VoiceError as error:
            if str(error) != complaint:  # A microphone may be missing for months.
                complaint = str(error)
                log.warning("Voice is off and will keep retrying: %s", complaint)
            listener.sleep()
            stop.wait(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
            failures += 1
