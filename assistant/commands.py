"""What each command does. Imports are late, so that a command pays only for what it uses."""

import json
import signal
import sqlite3
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from assistant import paths
from assistant.errors import UserError
from assistant.log.lines import numbered_lines
from assistant.log.store import Store

if TYPE_CHECKING:
    from assistant.config import Config
    from assistant.desk import Desk
    from assistant.hearing import CurrentRecogniser


def import_events(args: Namespace) -> None:
    """Add an event file to the log."""
    from tqdm import tqdm

    from assistant.log.eventfile import read_records

    zone = _config(args).home.timezone
    with _input(args.file) as stream, _store(args) as store:
        records = read_records(numbered_lines(stream), _name(args.file), zone)
        # The bar appears only on a terminal, and only if the wait is long.
        with tqdm(records, unit=" events", delay=1, leave=False, disable=None) as progress:
            try:
                added = store.add(progress)
            except UserError as error:
                raise UserError(f"{error}. Nothing was imported.") from None
    print(f"Added {added:,} {'event' if added == 1 else 'events'}.")


def export_events(args: Namespace) -> None:
    """Print the log as an event file."""
    from assistant.log.eventfile import write_records

    zone = _config(args).home.timezone
    with _store(args) as store, closing(store.records()) as records:
        write_records(records, sys.stdout, zone)


def ask(args: Namespace) -> None:
    """Answer a question, a recording or a batch."""
    from assistant.batch import answer_batch, answer_request

    if args.config:
        _config(args)  # a fault in it is reported even when the daemon, with its own, will answer
    with ExitStack() as stack:
        batch = stack.enter_context(_input(args.batch)) if args.batch else None
        desk = stack.enter_context(_desk(args))
        transcribe = _transcriber(args, desk)
        if batch:
            for answer in answer_batch(desk, numbered_lines(batch), _name(args.batch), transcribe, args.at):
                print(json.dumps(answer), flush=True)
            return
        request = {"question": " ".join(args.question), "audio": args.audio, "at": args.at}
        answer = answer_request(desk, request, transcribe)
    if "error" in answer:
        raise UserError(answer["error"])
    print(json.dumps(answer) if args.json else answer["speech"])


def run(args: Namespace) -> None:
    """Run the daemon until it is told to stop."""
    from assistant.daemon import run_daemon

    config, stop = _config(args), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # From a thread, since a handler may interrupt code that holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    with _log_faults(_data(args)):
        home, cache = config.describe_home(), paths.model_cache()
        run_daemon(config, home, _data(args), cache, stop, voice=args.voice, fetch=args.download)


def setup(args: Namespace) -> None:
    """Fetch and try the models."""
    from assistant.provision import set_up

    set_up(_config(args), paths.model_cache(), voice=args.voice)


def train(args: Namespace) -> None:
    """Train the model."""
    from assistant.provision import ensure_encoder

    config, cache = _config(args), paths.model_cache()
    ensure_encoder(config, cache)
    from assistant.learn import train as training

    options = {"seed": args.seed, "steps": args.steps, "device": args.device}
    training.train(args.out, args.checkpoints, cache, encoder_folder=config.models.encoder, **options)


def demo(args: Namespace) -> None:
    """Run the demo."""
    config = _config(args)
    from assistant.demo import run_demo

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker is stopped too
    run_demo(config, paths.model_cache())


def install_service(args: Namespace) -> None:
    """Install and start the service."""
    from assistant import service

    if args.data and args.data.absolute() != paths.SERVICE_DATA:
        raise UserError(f"the service keeps its log in {paths.SERVICE_DATA}; leave out --data")
    service.install_service(args.config, voice=args.voice)


def _config(args: Namespace) -> "Config":
    from assistant.config import load_config

    if "loaded" not in args:  # --config may name a pipe, which can be read only once
        args.loaded = load_config(args.config or paths.default_config())
    config: Config = args.loaded
    return config


def _data(args: Namespace) -> Path:
    return Path(args.data or paths.default_data())


def _input(file: str) -> BinaryIO:
    return sys.stdin.buffer if file == "-" else Path(file).open("rb")


def _name(file: str) -> str:
    return "standard input" if file == "-" else file


@contextmanager
def _log_faults(data: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        private = error.sqlite_errorname in ("SQLITE_CANTOPEN", "SQLITE_READONLY")
        advice = "; only its owner may, so for the service's log use sudo" if private else ""
        raise UserError(f"cannot use the log in {data}: {error}{advice}") from None


@contextmanager
def _store(args: Namespace) -> Iterator[Store]:
    with _log_faults(_data(args)), Store(paths.log_file(_data(args))) as store:
        yield store


@contextmanager
def _desk(args: Namespace) -> Iterator["Desk"]:
    """Reach the daemon if it is running; otherwise load the model here."""
    from assistant.remote import RemoteDesk

    remote = RemoteDesk(_data(args))
    if remote.is_there():
        yield remote
        return

    from assistant.desk import LocalDesk
    from assistant.log.coverage import last_heard
    from assistant.provision import ensure_encoder

    config = _config(args)
    with _store(args) as store:
        ensure_encoder(config, paths.model_cache())
        store.silent_since = last_heard(store)
        desk = LocalDesk(store, config.describe_home())
        desk.load(paths.model_cache())
        yield desk


def _transcriber(args: Namespace, desk: "Desk") -> Callable[[Path], str]:
    """Give a function that loads the recogniser when it is first needed."""

    @cache
    def recogniser() -> "CurrentRecogniser":
        from assistant.hearing import CurrentRecogniser
        from assistant.provision import ensure_recogniser

        ensure_recogniser(_config(args).voice, paths.model_cache())
        return CurrentRecogniser(_config(args).voice, paths.model_cache(), desk)

    def transcribe(file: Path) -> str:
        from assistant.voice.audio import read_audio

        samples = read_audio(file)
        return recogniser().transcribe(samples)

    return transcribe
