"""The oracle shares the product's arithmetic, so that is checked here against plain loops over the log."""

from datetime import timedelta
from random import Random

import pytest

from assistant.answer.answerer import Answerer
from assistant.answer.program import Program, Reading, Tag
from assistant.learn.examination import set_exam
from assistant.learn.lexicon import Lexicon, Sense
from assistant.learn.oracle import Oracle
from assistant.learn.phrases import Phrase
from assistant.log.sentence import parse


@pytest.mark.parametrize("seed", range(8))
def test_counts_durations_and_times_match_a_plain_loop(seed):
    rng, lexicon = Random(seed), Lexicon("new")
    exam = set_exam(lexicon, [], rng, events=2500, questions=0, synonyms=False)
    oracle = Oracle(lexicon, exam.house)
    answerer = Answerer(exam.store, exam.house.home, oracle)
    at = exam.at - timedelta(seconds=rng.randrange(86_400))
    midnight = at.replace(hour=0, minute=0, second=0)
    low, high, now = (midnight - timedelta(days=1)).timestamp(), midnight.timestamp(), at.timestamp()
    resident = rng.choice(exam.house.residents)

    def ask(program, habit, *when):
        reading = Reading(
            Program.parse(program),
            (resident.name.lower(), "it", *when),
            (Tag.WHO, Tag.WHAT, Tag.WHEN)[: 2 + len(when)],
        )
        oracle.expect(reading, [Phrase("it", (Sense(habit.concept.key),))])
        return answerer.answer("it", at)

    checked = 0
    for habit in exam.house.of_kind("activity"):
        topic = parse(habit.text(resident)).topic
        own = [
            e for e in exam.events if parse(e.text).topic == topic and resident.name in parse(e.text).people
        ]
        own = [event for event in own if event.time <= now]
        alike = [h for h in exam.house.habits if habit.concept.key in h.concept.implies]
        if not own or not own[0].end or len(alike) > 1 or "her " in topic or "his " in topic:
            continue
        checked += 1
        assert ask("count", habit, "yesterday").value == sum(low <= event.time < high for event in own)
        inside = sum(max(0, min(event.end, high) - max(event.time, low)) for event in own)
        assert ask("duration", habit, "yesterday").value == inside
        assert ask("since pick=last", habit).value == now - own[-1].time
    assert checked
