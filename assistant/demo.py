"""`homerecall demo`: a simulated week through a private broker and the real daemon, then questions."""

import logging
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from paho.mqtt.publish import multiple as publish_all

from assistant.answer.home import Home
from assistant.config import Config, HomeSettings, MqttSettings
from assistant.console import say
from assistant.daemon import run_daemon
from assistant.desk import Desk, Json
from assistant.errors import UserError
from assistant.hearing import converse
from assistant.learn.simulator import demo_household
from assistant.log.coverage import last_heard
from assistant.log.event import Event
from assistant.log.eventfile import record_line
from assistant.log.store import Store
from assistant.mosquitto import HOST, Mosquitto
from assistant.paths import log_file
from assistant.provision import ensure_encoder, ensure_recogniser
from assistant.remote import RemoteDesk
from assistant.voice.errors import VoiceError
from assistant.voice.settings import VoiceSettings

QUESTIONS = (
    "Did grandma eat breakfast yesterday?",
    "When did Mary last take her pills?",
    "How long did Tom sleep last night?",
    "How many times was the fridge opened yesterday?",
    "Where is Tom?",
    "Did Mary go swimming yesterday?",
    "What is the capital of France?",
)
EVIDENCE_SHOWN = 3
PATIENCE = 120.0


def run_demo(config: Config, cache: Path) -> None:
    """Run the demo. Of `config` it uses the time zone, the voice and the models; never the broker."""
    ensure_encoder(config, cache)
    logging.getLogger("assistant").setLevel(logging.WARNING)
    home, events = demo_household(datetime.now(config.home.timezone))
    with _household(home, events, cache) as desk:
        print(f"Played a simulated week of {' and '.join(home.people)}: {len(events):,} events.\n")
        for question in QUESTIONS:
            print(f"> {question}")
            answer = desk.ask({"question": question})
            if "error" in answer:
                raise UserError(answer["error"])
            _show(answer)
        if sys.stdin is not None and sys.stdin.isatty():
            _take_questions(desk, config.voice, cache)


@contextmanager
def _household(home: Home, events: list[Event], cache: Path) -> Iterator[Desk]:
    """Start a broker and a daemon in a scratch folder, and publish the events."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="homerecall-demo-")))
        broker = stack.enter_context(Mosquitto(folder, ["allow_anonymous true", "max_queued_messages 0"]))
        mqtt = MqttSettings(host=HOST, port=broker.port)
        config = Config(home=HomeSettings(timezone=home.zone), mqtt=mqtt)
        store = stack.enter_context(Store(log_file(folder)))
        stop = threading.Event()
        pool = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(stop.set)
        daemon = pool.submit(run_daemon, config, home, folder, cache, stop, voice=False, fetch=False)
        for _ in _waiting(daemon):
            if last_heard(store) is not None:
                break
        _publish(events, home.zone, mqtt)
        last = events[-1]  # they arrive in order
        for _ in _waiting(daemon):
            if store.between([last.text], last.time - 1, last.time + 1):
                break
        yield RemoteDesk(folder)


def _publish(events: list[Event], zone: ZoneInfo, mqtt: MqttSettings) -> None:
    logging.getLogger("paho").setLevel(logging.CRITICAL)  # it reports its own goodbye as an error
    lines = (record_line(event, zone) for event in events)
    publish_all([(mqtt.topic("event"), line, 1, False) for line in lines], mqtt.host, mqtt.port)


def _waiting(daemon: Future[None]) -> Iterator[None]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if daemon.done():
            daemon.result()
        yield
        time.sleep(0.05)
    raise UserError("the demo's daemon is not receiving events")


def _show(answer: Json) -> None:
    print(answer["speech"])
    for event in answer["evidence"][:EVIDENCE_SHOWN]:
        print(f"    {datetime.fromisoformat(event['time']):%a %H:%M}  {event['text']}")
    if (more := len(answer["evidence"]) - EVIDENCE_SHOWN) > 0:
        print(f"    and {more} more")
    print(flush=True)


def _take_questions(desk: Desk, settings: VoiceSettings, cache: Path) -> None:
    def show_heard(answer: Json) -> None:
        print(answer["question"])
        _show(answer)
        print("> ", end="", flush=True)

    def listen() -> None:
        try:
            converse(settings, cache, desk, stop, show_heard)
        except VoiceError as error:
            say(f"No voice, so please type: {error}")

    stop = threading.Event()
    voice = threading.Thread(target=listen, daemon=True)
    if _can_hear(settings, cache):
        voice.start()
        print(
            f'Say "{settings.wake_word.replace("_", " ")}" and a question, or type one. An empty line ends.'
        )
    else:
        print("Type a question. An empty line ends.")
    try:
        with suppress(EOFError, KeyboardInterrupt):
            while question := input("> ").strip():
                _show(desk.ask({"question": question, "conversation": "typed"}))
    finally:
        stop.set()
        if voice.is_alive():
            voice.join(5)


def _can_hear(settings: VoiceSettings, cache: Path) -> bool:
    try:
        from assistant.voice.loop import has_microphone

        if not has_microphone(settings):
            return False
        ensure_recogniser(settings, cache)
    except (VoiceError, OSError) as error:
        say(f"No voice: {error}")
        return False
    return True
