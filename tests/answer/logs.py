from datetime import datetime
from zoneinfo import ZoneInfo

from assistant.answer.answerer import Answerer
from assistant.answer.home import Home
from assistant.log.event import Event, Gap
from assistant.log.store import Store

ZONE = ZoneInfo("Europe/Amsterdam")


def moment(text):
    """Read "07 08:05" as 8:05 on 7 October 2026, a Wednesday."""
    return datetime.fromisoformat(f"2026-10-{text}").replace(tzinfo=ZONE)


class Household:
    """A log written as "DAY START-END | sentence" lines, and the shipped model to ask about it."""

    def __init__(self, reader, lines, **home):
        self.store = Store(":memory:")
        self.answerer = Answerer(self.store, Home(ZONE, **home), reader)
        for line in lines.strip().splitlines():
            self.log(line.strip())

    def log(self, line, **fields):
        times, _, text = line.partition(" | ")
        start, _, end = times.partition("-")
        end = end and moment(end if " " in end else f"{start[:2]} {end}").timestamp()
        self.store.add([Event(moment(start).timestamp(), text, end or None, **fields)])

    def outage(self, start, end, source=None):
        self.store.add([Gap(moment(start).timestamp(), moment(end).timestamp(), source)])

    def ask(self, question, at, conversation=None, **options):
        return self.answerer.answer(question, moment(at), conversation, **options)
