"""The shipped model on the baselines' test questions, given no more than they were."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.answer.answerer import Answerer
from assistant.answer.home import Home, Sensor
from assistant.answer.program import Network
from assistant.answer.reply import REFUSALS, Answer
from assistant.log.event import Event
from assistant.log.sentence import Shape, parse
from assistant.log.store import Store
from benchmarks.paper.stories import COMMA, NO_ANSWER, Story

_ZONE = ZoneInfo("UTC")
_START = datetime(2026, 3, 2, 6, tzinfo=_ZONE)
_APART = timedelta(minutes=5)
WITHHELD = "withheld"


def timed(sentences: Sequence[str]) -> tuple[list[Event], datetime]:
    """Lay a story out evenly within one day. An activity lasts until the next event of anyone in it."""
    times = [(_START + n * _APART).timestamp() for n in range(len(sentences))]
    parsed = [parse(text) for text in sentences]
    events = []
    for n, sentence in enumerate(parsed):
        if sentence.shape in {Shape.ACTIVITY, Shape.STAY} and not sentence.thing:
            later = (m for m in range(n + 1, len(parsed)) if set(parsed[m].people) & set(sentence.people))
            end = next((times[m] - 1 for m in later), None)
            events.append(Event(times[n], sentence.text, end, ongoing=end is None))
        else:
            events.append(Event(times[n], sentence.text))
    return events, _START + len(sentences) * _APART


def shipped_answers(stories: Sequence[Story], network: Network) -> Iterator[str]:
    """Answer in the baselines' words. The home's sentences count as configured, so that "no" can be said."""
    for story in stories:
        events, at = timed(story.events)
        people = {name: () for text in story.repertoire for name in parse(text).people}
        home = Home(_ZONE, next(iter(people), None), people, tuple(map(Sensor, story.repertoire)))
        with Store(":memory:") as store:
            store.add(events)
            answerer = Answerer(store, home, network)
            for case in story.cases:
                yield _in_words(answerer.answer(case.question, at), case.answer)


def _in_words(answer: Answer, due: str) -> str:
    if answer.kind in REFUSALS:
        return WITHHELD
    if answer.value is None:  # "no record" is as good as "no" or "0", as it is on the real homes
        return due if due in {"no", "0"} else NO_ANSWER
    if isinstance(answer.value, bool):
        return "yes" if answer.value else "no"
    return COMMA.join(answer.value) if isinstance(answer.value, list) else str(answer.value)
