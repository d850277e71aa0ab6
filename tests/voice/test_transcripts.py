import pytest

from assistant.voice.transcripts import NameSpeller, asks_to_repeat, strip_wake_word


@pytest.mark.parametrize(
    ("word", "heard", "question"),
    [
        ("alexa", "Alexa, did Mary eat?", "did Mary eat?"),
        ("alexa", "a lexa did mary eat", "did mary eat"),
        ("alexa", "Alexis is Tom home?", "is Tom home?"),
        ("alexa", "right then alexa is tom home", "is tom home"),
        ("alexa", "Alexa, Alex is home?", "Alex is home?"),
        ("alexa", "Did Alex eat?", "Did Alex eat?"),
        ("alexa", "Is Alex at home?", "Is Alex at home?"),
        ("alexa", "Has Alexa had lunch?", "Has Alexa had lunch?"),
        ("alexa", "Alexa.", ""),
        ("hey_jarvis", "Hey, Jarvis. Has Tom left?", "Has Tom left?"),
        ("hey_jarvis", "Jarvis has Tom left", "has Tom left"),
        ("hey_jarvis", "Has Jarvis left?", "Has Jarvis left?"),
        ("hey_jarvis", "Has Mavis left?", "Has Mavis left?"),
        ("okay_nabu", "okay naboo who is home", "who is home"),
        ("okay_nabu", "OK, Nabu, who is home", "who is home"),
    ],
)
def test_the_wake_word_is_dropped_and_nothing_else(word, heard, question):
    assert strip_wake_word(heard, word) == question


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Did Catherine eat with Shawn?", "Did Katherine eat with Sean?"),
        ("where was catherine", "where was Katherine"),
        *[
            (text, text)
            for text in [
                "Did Marie eat?",
                "Is Tim home?",
                "Did Paula go out with Catriona?",
                "Did you hear?",
                "Has Mary said her prayer?",
                "Did Jonn eat?",  # John or Jon: there is no telling.
                "",
            ]
        ],
    ],
)
def test_only_true_homophones_become_a_residents_name(heard, meant):
    home = ["Katherine", "Sean", "Mary", "Tom", "Paul", "Yu", "Priya", "John", "Jon", "back door"]
    assert NameSpeller(home)(heard) == meant


def test_only_a_whole_request_to_repeat_counts():
    assert all(map(asks_to_repeat, ["Say that again.", "Sorry, could you repeat that, please?", "pardon"]))
    assert not any(map(asks_to_repeat, ["Did Tom come again?", "Did Mary repeat that?", ""]))
