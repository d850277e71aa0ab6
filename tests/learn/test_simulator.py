from datetime import datetime
from itertools import pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest

from assistant.answer.binding import check_shape
from assistant.answer.request import Request
from assistant.learn.english import inflect, read_data
from assistant.learn.household import generate_household
from assistant.learn.lexicon import Lexicon, all_concepts
from assistant.learn.phrases import Phraser
from assistant.learn.questions import make_question
from assistant.learn.simulator import demo_household, simulate
from assistant.learn.templates import forms, templates
from assistant.log.sentence import Shape, parse


def live(seed, split="trained", count=600):
    rng = Random(seed)
    house = generate_household(Lexicon(split), rng)
    return house, simulate(house, datetime(2026, 3, 27, 7, tzinfo=house.zone), rng, count=count)


def test_a_seed_gives_one_life():
    assert live(1)[1] == live(1)[1] != live(2)[1]


@pytest.mark.parametrize("seed", range(12))
def test_every_sentence_is_one_that_the_oracle_knows(seed):
    house, events = live(seed, "new" if seed % 2 else "trained")
    known = {topic for resident in house.residents for topic, _ in house.repertoire(resident)}
    sentences = {parse(event.text) for event in events}
    assert {sentence.topic for sentence in sentences} <= known
    assert {name for sentence in sentences for name in sentence.people} <= {r.name for r in house.residents}


@pytest.mark.parametrize("seed", range(12))
def test_no_one_does_two_things_at_once_or_leaves_twice(seed):
    house, events = live(seed)
    appliances = {t for t, habit in house.repertoire(house.residents[0]) if habit.concept.kind == "thing"}
    for resident in house.residents:
        own = [(event, parse(event.text)) for event in events if resident.name in parse(event.text).people]
        busy = [event for event, sentence in own if event.end and sentence.topic not in appliances]
        assert busy
        assert all(earlier.end <= later.time for earlier, later in pairwise(busy))
        trips = [sentence.shape for _, sentence in own if sentence.shape in {Shape.LEFT, Shape.CAME}]
        assert all(earlier is not later for earlier, later in pairwise(trips))


def test_the_demo_keeps_a_daily_rhythm():
    end = datetime(2026, 10, 7, 12, tzinfo=ZoneInfo("Europe/Amsterdam"))
    _, events = demo_household(end)

    def hours(words):
        return [datetime.fromtimestamp(e.time, end.tzinfo).hour for e in events if words in e.text]

    assert len(hours("Mary slept")) >= 7
    assert all(hour >= 21 or hour < 5 for hour in hours("slept"))
    assert len(hours("breakfast")) >= 6
    assert all(5 <= hour < 12 for hour in hours("breakfast"))
    assert hours("with")
    assert hours("The fridge was opened")
    assert max(event.end or event.time for event in events) <= end.timestamp()


def test_new_homes_share_no_name_room_or_activity_with_training():
    trained, new = Lexicon("trained"), Lexicon("new")
    assert trained.concepts.keys() & new.concepts.keys() == {"out", "home", "outside", "indoors"}
    assert {key.split(":")[-1] for key in new.concepts} >= set(read_data("held-out")["keys"])
    assert not set(trained.names["women"]) & set(new.names["women"])
    assert "held-out" not in {template.writer for template in templates()}


def test_the_lexicon_names_only_activities_that_exist():
    activities = [concept for concept in all_concepts().values() if concept.kind == "activity"]
    named = {key for concept in activities for key in concept.implies | concept.near | concept.unsure}
    assert named <= all_concepts().keys()


def test_every_template_fills_the_slots_that_its_program_needs():
    rng, lexicon = Random(0), Lexicon("trained")
    phraser = Phraser(lexicon, generate_household(lexicon, rng), rng)
    everything = templates() + templates(held_out=True)
    assert {template.form for template in everything if template.writer != "forms"} == forms().keys()
    for template in everything:
        question = make_question(template, phraser)
        assert not set("{}[]()|") & set(" ".join(question.words))
        if template.program.measure != "decline" and template.program.follows == "no":
            check_shape(Request(template.program, question.reading.slots()))


@pytest.mark.parametrize(
    ("phrase", "tense", "expected"),
    [
        ("take a shower", "done", "taken a shower"),
        ("study", "did", "studied"),
        ("wash up", "does", "washes up"),
        ("shave", "doing", "shaving"),
        ("be out", "did", "was out"),
    ],
)
def test_inflection(phrase, tense, expected):
    assert inflect(phrase, tense) == expected
