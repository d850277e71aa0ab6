"""Checking the times and words that come from outside."""

import re
import unicodedata
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field

MAX_WORDS = 500
"""The most characters in a sentence, an id or a source."""
YEARS = range(1971, 2200)  # 1970 is what a clock that was never set says

# `fromisoformat` alone would read a bare date as midnight.
_DATE_AND_TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d")


def parse_time(value: object, zone: tzinfo) -> datetime:
    """Read an ISO 8601 date and time; one with no offset is in `zone`. Raises ValueError."""
    text = value.strip().upper() if isinstance(value, str) else ""
    try:
        moment = datetime.fromisoformat(text) if _DATE_AND_TIME.match(text) else None
    except ValueError:
        moment = None
    if moment is None:
        raise ValueError(f"{value!r:.60} is not a date and time like 2026-10-05T08:02:11+02:00")
    if moment.year not in YEARS:
        raise ValueError(f"{text} is outside the years {YEARS[0]} to {YEARS[-1]}")
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise ValueError(f"{text} is in the hour when the clocks change in {zone}; add its offset")
    return moment


@lru_cache(maxsize=4096)  # a log is a few sentences over and over
def _tidy(text: str) -> str:
    """Give the same words one spelling, so that they are one sentence in the log."""
    words = unicodedata.normalize("NFC", " ".join(text.split()))
    if not words:
        raise ValueError("is empty")
    if any(unicodedata.category(character) == "Cc" for character in words):
        raise ValueError("holds a control character")
    return words


Words = Annotated[str, Field(max_length=MAX_WORDS), AfterValidator(_tidy)]
