"""The `homerecall` command line. docs/commands.md describes it."""

import argparse
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from assistant import commands
from assistant.console import say, start_logging
from assistant.errors import UserError
from assistant.voice.errors import VoiceError


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("homerecall", version("homerecall"))
        parser.exit()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    """Describe every command."""
    parser = argparse.ArgumentParser(prog="homerecall", description="Ask what happened at home. Offline.")
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    parsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(
        name: str, action: Callable[[argparse.Namespace], None], about: str
    ) -> argparse.ArgumentParser:
        sub = parsers.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")
        sub.set_defaults(action=action, parser=sub)
        sub.add_argument("--config", type=Path, metavar="FILE", help="the settings (TOML)")
        sub.add_argument("--data", type=Path, metavar="DIR", help="the folder that holds the log")
        return sub

    command("demo", commands.demo, "play a simulated week and ask about it; your own log is not touched")
    setup = command("setup", commands.setup, "fetch the models, and check them with a spoken question")
    service = command("install-service", commands.install_service, "install and start the systemd service")
    run = command("run", commands.run, "log sensor messages and answer questions until stopped")
    for sub in (setup, service, run):
        sub.add_argument("--no-voice", dest="voice", action="store_false", help="for a machine with no sound")
    run.add_argument("--no-download", dest="download", action="store_false", help="never fetch a model")

    ask = command("ask", commands.ask, "answer a question")
    ask.add_argument("question", nargs="*", metavar="QUESTION", help="such as: did grandma eat breakfast")
    ask.add_argument("--audio", metavar="FILE", help="take the question from a recording")
    ask.add_argument("--batch", metavar="FILE", help="answer each line of a JSON Lines file; - for stdin")
    ask.add_argument("--at", metavar="TIME", help="answer as of then, such as 2026-10-05T09:00")
    ask.add_argument("--json", action="store_true", help="print the whole answer, with its evidence")

    importer = command("import", commands.import_events, "add an event file to the log, wholly or not at all")
    importer.add_argument("file", metavar="FILE", help="JSON Lines; - for stdin")
    command("export", commands.export_events, "print the log as an event file")

    train = command("train", commands.train, "train the model on simulated homes; resumes if interrupted")
    train.add_argument("--out", type=Path, default="models", metavar="DIR", help="default: ./models")
    train.add_argument(
        "--checkpoints", type=Path, default="checkpoints", metavar="DIR", help="default: ./checkpoints"
    )
    train.add_argument("--seed", type=int, default=0, help="default: 0")
    train.add_argument("--steps", type=_positive, help="train for this many steps, not the full run")
    train.add_argument("--device", help="cpu or cuda; default: a GPU if there is one")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    args = build_parser().parse_args(argv)
    if args.action is commands.ask and sum(map(bool, (args.question, args.audio, args.batch))) != 1:
        args.parser.error("give one of QUESTION, --audio and --batch")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # whatever the locale
    start_logging()
    try:
        args.action(args)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `homerecall export | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (UserError, VoiceError, OSError) as error:
        named = isinstance(error, OSError) and error.filename and f"{error.filename}: {error.strerror}"
        say(f"homerecall: {named or error}")
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
