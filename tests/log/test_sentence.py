import pytest

from assistant.log.sentence import Shape, acted, happened, moved, parse


@pytest.mark.parametrize(
    ("text", "shape", "people", "action", "place"),
    [
        (
            moved("Mary", "living room", "hall"),
            Shape.MOVED,
            ("Mary",),
            "was in the living room",
            "living room",
        ),
        (moved("Someone", "hall"), Shape.MOVED, (), "was in the hall", "hall"),
        (acted("Tom", "watched TV", "den"), Shape.ACTIVITY, ("Tom",), "watched TV", "den"),
        (acted("Tom", "ate", "den", ["Ann", "Bo"]), Shape.ACTIVITY, ("Tom", "Ann", "Bo"), "ate", "den"),
        ("Tom played with the cat.", Shape.ACTIVITY, ("Tom",), "played with the cat", None),
        ("Tom was with friends.", Shape.ACTIVITY, ("Tom",), "was with friends", None),
        ("Ana de Vries read a book.", Shape.ACTIVITY, ("Ana de Vries",), "read a book", None),
        ("Mary Ann phoned Bob.", Shape.ACTIVITY, ("Mary Ann",), "phoned Bob", None),
        ("Émile  napped", Shape.ACTIVITY, ("Émile",), "napped", None),
        ("Tom was at school.", Shape.STAY, ("Tom",), "was at school", "school"),
        ("Tom was in the shed.", Shape.STAY, ("Tom",), "was in the shed", "shed"),
        ("Tom was at the desk in the study.", Shape.ACTIVITY, ("Tom",), "was at the desk", "study"),
        ("Tom left the house.", Shape.LEFT, ("Tom",), "left the house", "out"),
        ("Tom came home.", Shape.CAME, ("Tom",), "came home", None),
        (happened("back door", "opened", "hall"), Shape.THING, (), "was opened", "hall"),
        ("Thunder", Shape.ACTIVITY, (), "Thunder", None),
    ],
)
def test_slots_are_read_back(text, shape, people, action, place):
    sentence = parse(text)
    assert (sentence.shape, sentence.people, sentence.action, sentence.place) == (
        shape,
        people,
        action,
        place,
    )
