"""The event file: one event or gap a line, as JSON."""

import json
import logging
from collections.abc import Iterable, Iterator
from datetime import tzinfo
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any, Self, TextIO

from pydantic import BaseModel, Field, PlainValidator, ValidationError, ValidationInfo, model_validator

from assistant.errors import UserError, explain
from assistant.log.event import Event, Gap, Record, event_json, gap_json, iso_time
from assistant.log.fields import MAX_WORDS, Words, parse_time
from assistant.log.lines import json_object

logger = logging.getLogger(__name__)


def _seconds(value: object, info: ValidationInfo) -> float:
    zone: Any = info.context
    return parse_time(value, zone).timestamp()


Time = Annotated[float, PlainValidator(_seconds)]


class _GapLine(BaseModel):
    time: Time
    end: Time
    source: Words | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.time:
            raise ValueError("end is before time")
        return self


class _EventLine(BaseModel):
    time: Time
    text: Words
    end: Time | None = None
    ongoing: bool = False
    id: str | None = Field(default=None, max_length=MAX_WORDS, coerce_numbers_to_str=True)
    source: Words | None = None
    told: bool = False
    earliest: Time | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end is not None and self.end < self.time:
            raise ValueError("end is before time")
        if self.end is not None and self.ongoing:
            raise ValueError("an event with an end is not ongoing")
        if self.earliest is not None and self.earliest > self.time:
            raise ValueError("earliest is after time")
        return self


FIELDS = frozenset(("gap", *_EventLine.model_fields))


def parse_record(
    line: str, zone: tzinfo, *, now: float | None = None, earliest: float | None = None
) -> Record:
    """Read one line. Raises ValueError.

    If `now` is given, an event with no time happened then or, if it may have been held up, since `earliest`.
    """
    fields = _known_fields(json_object(line))
    try:
        if "gap" in fields:
            if len(fields) > 1 or not isinstance(fields["gap"], dict):
                raise ValueError('a gap is written {"gap": {"time": ..., "end": ...}}')
            return Gap(**vars(_GapLine.model_validate(_known_fields(fields["gap"]), context=zone)))
        if now is not None and "time" not in fields:
            # A resend that only brings the end arrives just after that end.
            start = min(now, parse_time(fields["end"], zone).timestamp()) if "end" in fields else now
            fields["time"] = iso_time(start, zone)
            if earliest is not None and earliest < start:
                fields.setdefault("earliest", iso_time(earliest, zone))
        return Event(**vars(_EventLine.model_validate(fields, context=zone)))
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def read_records(lines: Iterable[tuple[int, str]], name: str, zone: tzinfo) -> Iterator[Record]:
    """Read the numbered lines of the file called `name`, raising UserError at the first bad one."""
    for number, line in lines:
        try:
            record = parse_record(line, zone)
        except ValueError as error:
            raise UserError(f"{name}, line {number}: {error}") from None
        yield record


def record_line(record: Record, zone: tzinfo) -> str:
    """Write one line, without its line end."""
    fields = gap_json(record, zone) if isinstance(record, Gap) else event_json(record, zone)
    return json.dumps(fields, ensure_ascii=False)


def write_records(records: Iterable[Record], out: TextIO, zone: tzinfo) -> None:
    """Write an event file."""
    out.writelines(record_line(record, zone) + "\n" for record in records)


def _known_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop other programs' fields, and the null or empty ones that stand for "none"."""
    named = ((key if key in FIELDS else _field_name(key[:60]), value) for key, value in fields.items())
    return {key: value for key, value in named if key and value is not None and value != ""}


@lru_cache(maxsize=256)  # also keeps the warning to one for each name
def _field_name(key: str) -> str | None:
    name = key.strip().lower()
    if name in FIELDS:
        return name
    if close := get_close_matches(name, FIELDS, n=1, cutoff=0.85):
        raise ValueError(f"unknown field {key!r}; did you mean {close[0]!r}?")
    logger.warning("Ignoring the unknown field %r in events", key)
    return None
