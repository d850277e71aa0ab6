"""Numbers and amounts as people say them: "twenty five", "an hour and a half", "twice"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


class UnclearAmount(ValueError):  # noqa: N818 - named for what was said, not for a fault
    """The words are not, all of them, one amount."""


@dataclass(frozen=True)
class Amount:
    """A threshold in a question."""

    value: float
    unit: Literal["seconds", "times", "bare"]


def _numbered(words: str, start: int, step: int = 1) -> dict[str, int]:
    return {word: start + step * place for place, word in enumerate(words.split())}


_ONES = _numbered("one two three four five six seven eight nine", 1)
_TEENS = _numbered("ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", 10)
_TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10) | {"fourty": 40}
_FIRST_ORDINALS = _numbered("first second third fourth fifth sixth seventh eighth ninth", 1)
_LATER_ORDINALS = _numbered(
    "tenth eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth "
    "twentieth",
    10,
) | {"thirtieth": 30}
_ORDINALS = _FIRST_ORDINALS | _LATER_ORDINALS
_VALUES = {"zero": 0} | _ONES | _TEENS | _TENS | _ORDINALS

_SPELLED = re.compile(
    rf"\b(?:(?:{'|'.join(_TENS)}) (?:{'|'.join(_ONES | _FIRST_ORDINALS)})|{'|'.join(_VALUES)})\b"
)

SECONDS_IN = {"second": 1, "minute": 60, "hour": 3600, "day": 86_400, "week": 604_800, "fortnight": 1_209_600}
_SHORT_UNITS = {
    **dict.fromkeys(("sec", "secs"), "seconds"),
    **dict.fromkeys(("min", "mins"), "minutes"),
    **dict.fromkeys(("h", "hr", "hrs"), "hours"),
    **dict.fromkeys(("wk", "wks"), "weeks"),
}
_FRACTIONS = {"half": 0.5, "quarter": 0.25}

NUMBER = r"\d{1,6}(?:\.\d{1,3})?"
UNIT = rf"(?:{'|'.join(SECONDS_IN)}|month|year)"
LENGTH = rf"{NUMBER} {UNIT}s?(?: (?:and )?{NUMBER} {UNIT}s?)*"
"""A length of time, as `in_digits` leaves it."""

Rewrite = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


def rewrites(*rules: tuple[str, str | Callable[[re.Match[str]], str]]) -> list[Rewrite]:
    """Compile replacements that only ever match whole words."""
    return [(re.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), replacement) for pattern, replacement in rules]


def rewrite(text: str, rules: list[Rewrite]) -> str:
    """Apply the replacements in order."""
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def ordinal(number: int) -> str:
    """The number as in a date: 1st, 12th, 23rd."""
    suffix = "th" if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def _spelled_to_digits(match: re.Match[str]) -> str:
    words = match[0].split()
    value = sum(_VALUES[word] for word in words)
    return ordinal(value) if words[-1] in _ORDINALS else str(value)


_TIDY_UNITS = rewrites(
    (rf"({NUMBER})({'|'.join(_SHORT_UNITS)}|{UNIT}s?|x)", r"\1 \2"),
    ("|".join(_SHORT_UNITS), lambda m: _SHORT_UNITS[m[0]]),
    ("(a|one|1) second", "1 seconds"),  # before "second" can be read as an ordinal
)
_TIDY_NUMBERS = rewrites(
    ("(?:a )?couple(?: of)?", "2"),
    ("(?:a )?few", "3"),
    ("half a dozen", "6"),
    ("(?:a|1) dozen", "12"),
    ("a single", "1"),
    (r"(a|\d{1,2}) hundred(?: (?:and )?(\d{1,2}))?", lambda m: _multiple(m, 100)),
    (r"(a|\d) thousand(?: (?:and )?(\d{1,3}))?", lambda m: _multiple(m, 1000)),
    (r"(\d+) point (\d+)", r"\1.\2"),
    (rf"(an?|{NUMBER}) (?:full|whole) ({UNIT}s?)", r"\1 \2"),
    (rf"(\d+) and (?:a )?(half|quarter) ({UNIT}s?)", lambda m: f"{int(m[1]) + _FRACTIONS[m[2]]} {m[3]}"),
    (rf"(?:an? |1 )?(half|quarter)(?: of)?(?: an?)? ({UNIT})", lambda m: f"{_FRACTIONS[m[1]]} {m[2]}"),
    (rf"3 quarters(?: of)? an? ({UNIT})", r"0.75 \1"),
    (rf"an? ({UNIT})", r"1 \1"),
    (
        rf"(?:(\d+) )?({UNIT})s? and a (half|quarter)",
        lambda m: f"{int(m[1] or 1) + _FRACTIONS[m[3]]} {m[2]}",
    ),
)


def _multiple(match: re.Match[str], scale: int) -> str:
    return str((1 if match[1] == "a" else int(match[1])) * scale + int(match[2] or 0))


def in_digits(words: str) -> str:
    """Write numbers as digits and units in full: "half an hr" is "0.5 hour", "three thirty" is "3 30"."""
    text = rewrite(" ".join(words.split()), _TIDY_UNITS)
    return rewrite(_SPELLED.sub(_spelled_to_digits, text), _TIDY_NUMBERS)


def length_terms(length: str) -> list[tuple[float, str]]:
    """The numbers and singular units in text that matches LENGTH."""
    return [(float(number), unit) for number, unit in re.findall(rf"({NUMBER}) ({UNIT})", length)]


def length_in_seconds(length: str) -> float | None:
    """None for months and years, which have no fixed length, and for "2 hours 3 hours"."""
    terms = length_terms(length)
    sizes = [SECONDS_IN.get(unit, 0) for _, unit in terms]
    if not all(sizes) or sizes != sorted(set(sizes), reverse=True):
        return None
    return sum(number * SECONDS_IN[unit] for number, unit in terms)


_TIDY_AMOUNT = rewrites(
    ("once", "1 times"),
    ("twice", "2 times"),
    ("thrice", "3 times"),
    (r"^(\d+ hours?) ([1-5]\d)$", r"\1 \2 minutes"),
    (r"^(\d+) and a half$", r"\1.5"),
)


def parse_amount(words: str) -> Amount:
    """Read a threshold: "8 hours", "three times", or a bare "five"."""
    text = rewrite(in_digits(words), _TIDY_AMOUNT)
    if re.fullmatch(NUMBER, text):
        return Amount(float(text), "bare")
    if count := re.fullmatch(r"(\d{1,6}) (?:times?|occasions?|x)", text):
        return Amount(float(count[1]), "times")
    if re.fullmatch(LENGTH, text) and (seconds := length_in_seconds(text)) is not None:
        return Amount(seconds, "seconds")
    raise UnclearAmount(words)
