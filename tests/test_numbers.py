import pytest

from assistant.answer.numbers import Amount, UnclearAmount, in_digits, parse_amount


@pytest.mark.parametrize(
    ("words", "digits"),
    [
        ("twenty five past three", "25 past 3"),
        ("three forty five", "3 45"),
        ("the twenty second", "the 22nd"),
        ("the eleventh", "the 11th"),
        ("a second ago", "1 seconds ago"),
        ("a couple of days", "2 days"),
        ("a few hrs", "3 hours"),
        ("two thousand and twenty four", "2024"),
        ("between two and four", "between 2 and 4"),
        ("someone often", "someone often"),
    ],
)
def test_numbers_become_digits(words, digits):
    assert in_digits(words) == digits


@pytest.mark.parametrize(
    ("words", "minutes"),
    [
        ("8 hours", 480),
        ("8h", 480),
        ("an hour", 60),
        ("an hour and a half", 90),
        ("one and a half hours", 90),
        ("two hours and a half", 150),
        ("half an hour", 30),
        ("a half hour", 30),
        ("a quarter of an hour", 15),
        ("three quarters of an hour", 45),
        ("2 hours 30 minutes", 150),
        ("2 hours 30", 150),
        ("an hour and ten minutes", 70),
        ("90 mins", 90),
        ("1.5 hrs", 90),
        ("seven point five hours", 450),
        ("a hundred and twenty minutes", 120),
        ("thirty seconds", 0.5),
        ("half a day", 720),
    ],
)
def test_lengths_are_in_seconds(words, minutes):
    assert parse_amount(words) == Amount(minutes * 60, "seconds")


@pytest.mark.parametrize(
    ("words", "amount"),
    [
        ("once", Amount(1, "times")),
        ("twice", Amount(2, "times")),
        ("three times", Amount(3, "times")),
        ("a couple of times", Amount(2, "times")),
        ("3x", Amount(3, "times")),
        ("5", Amount(5, "bare")),
        ("five", Amount(5, "bare")),
        ("seven and a half", Amount(7.5, "bare")),
    ],
)
def test_counts_and_bare_numbers(words, amount):
    assert parse_amount(words) == amount


@pytest.mark.parametrize(
    "words",
    [
        "",
        "hours",
        "a while",
        "5 cups",
        "two three",
        "twice a day",
        "2 hours 3 hours",
        "two or three times",
        "1.5 times",
        "a month",
        "the third",
        "nan",
    ],
)
def test_anything_else_is_unclear(words):
    with pytest.raises(UnclearAmount):
        parse_amount(words)
