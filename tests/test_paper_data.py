"""The baselines' stories, answers and formats."""

import gzip
from zoneinfo import ZoneInfo

import pytest

from assistant.answer.home import Home
from assistant.answer.words import split_words
from benchmarks.paper.babi import babi_lines, load_tasks, read_babi
from benchmarks.paper.real import kind_and_value, with_names
from benchmarks.paper.shipped import timed
from benchmarks.paper.simulated import home_stories
from benchmarks.paper.stories import (
    LONGEST_STORY,
    Case,
    Story,
    answer_words,
    load_stories,
    same_answer,
    save_stories,
)
from benchmarks.paper.tasks import KINDS
from benchmarks.paper.training import prior_answers

BABI = """\
1 Ann got the milk.
2 What is Ann carrying? \tmilk\t1
3 Ann took the apple.
4 What is Ann carrying?\tmilk,apple\t1 3
5 Who has the apple?\tAnn\t3
1 Tom went to the hall.
2 Where is Tom?\thall\t1
"""


@pytest.fixture(scope="module")
def stories():
    return [story for seed in range(12) for story in home_stories("trained", 3, seed)]


def test_a_babi_question_sees_only_the_sentences_before_it():
    first, second, third = read_babi(BABI.splitlines(), "qa8")
    assert first == Story(["Ann got the milk."], [Case("qa8", "What is Ann carrying?", "milk")])
    assert second.events == ["Ann got the milk.", "Ann took the apple."]
    assert [case.answer for case in second.cases] == ["milk,apple", "Ann"]
    assert third.events == ["Tom went to the hall."]


def test_stories_survive_the_babi_format(stories):
    plain = [Story(s.events, [case._replace(kind="x") for case in s.cases]) for s in stories]
    assert read_babi(babi_lines(plain), "x") == plain


def test_a_babi_folder_is_split_and_an_empty_one_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        load_tasks(tmp_path)
    (tmp_path / "qa8_lists_train.txt.gz").write_bytes(gzip.compress(BABI.encode() * 5))
    (tmp_path / "qa8_lists_test.txt").write_text(BABI)
    assert {name: len(part) for name, part in load_tasks(tmp_path).items()} == {
        "train": 18,
        "valid": 2,
        "test": 4,
    }


def test_saved_stories_come_back(stories, tmp_path):
    save_stories({"new": stories[:2]}, tmp_path / "stories")
    assert load_stories(tmp_path / "stories") == {"new": stories[:2]}


def test_every_kind_is_asked_and_its_answer_is_in_the_story(stories):
    assert {case.kind for story in stories for case in story.cases} == set(KINDS)
    for story in stories:
        assert len(story.events) <= LONGEST_STORY
        said = {"yes", "no", "none", "out", ",", *split_words(" ".join(story.events))}
        for case in story.cases:
            assert case.answer.isdecimal() or set(answer_words(case.answer)) <= said


def test_lists_match_in_any_order_unless_strict():
    assert same_answer("tom , ann", "Ann,Tom")
    assert not same_answer("tom", "Ann,Tom")
    assert not same_answer("n , w", "w,n", strict=True)


def test_the_prior_gives_each_kind_its_commonest_answer():
    train = Story(
        [], [Case("did", "", "no"), Case("did", "", "yes"), Case("did", "", "yes"), Case("count", "", "2")]
    )
    assert prior_answers([train], [train]) == ["yes", "yes", "yes", "2"]


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("no", ("yes_no", False)),
        ("3", ("count", 3)),
        ("none", ("none", None)),
        ("living room", ("text", "living room")),
        ("ann , tom , ann", ("list", ["ann", "tom"])),
        ("", ("declined", None)),
    ],
)
def test_words_become_the_products_kinds_of_answer(words, due):
    assert kind_and_value(words) == due


def test_aliases_become_names():
    home = Home(ZoneInfo("UTC"), "Tom", {"Mary": ("mum",), "Tom": ()})
    assert with_names("Did I talk with my mum?", home) == "did Tom talk with Mary"


def test_for_the_shipped_model_an_activity_lasts_until_the_doers_next_event():
    (read, slept, moved), at = timed(["Ann read.", "Tom slept.", "Ann moved to the hall."])
    assert slept.time < read.end < moved.time < at.timestamp()
    assert slept.ongoing
