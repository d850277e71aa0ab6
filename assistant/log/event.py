"""What the log holds. Times are POSIX seconds; a time zone only matters when they are shown."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any


@dataclass(frozen=True, slots=True)
class Event:
    """Something that happened, as a sentence with a time."""

    time: float
    text: str
    end: float | None = None
    """When it ended. With no end and not `ongoing`, it is an instant."""
    ongoing: bool = False
    id: str | None = None
    """The sender's name for it: a resend adds nothing, but may set the end."""
    source: str | None = None
    """The sensor behind it."""
    told: bool = False
    """A person said so and nothing sensed it."""
    earliest: float | None = None
    """It happened between this and `time`."""


@dataclass(frozen=True, slots=True)
class Gap:
    """A period in which nothing was heard, from any source or from the one named."""

    time: float
    end: float
    source: str | None = None


Record = Event | Gap


def iso_time(moment: float, zone: tzinfo) -> str:
    """Write a moment as ISO 8601 with the zone's offset."""
    return datetime.fromtimestamp(moment, zone).isoformat()


def event_json(event: Event, zone: tzinfo) -> dict[str, Any]:
    """Give an event as a line of an event file, without the fields that it does not use."""
    fields = {
        "time": iso_time(event.time, zone),
        "end": None if event.end is None else iso_time(event.end, zone),
        "text": event.text,
        "ongoing": event.ongoing or None,
        "id": event.id,
        "source": event.source,
        "told": event.told or None,
        "earliest": None if event.earliest is None else iso_time(event.earliest, zone),
    }
    return {key: value for key, value in fields.items() if value is not None}


def gap_json(gap: Gap, zone: tzinfo) -> dict[str, Any]:
    """Give a gap as a line of an event file."""
    fields = {"time": iso_time(gap.time, zone), "end": iso_time(gap.end, zone), "source": gap.source}
    return {"gap": {key: value for key, value in fields.items() if value is not None}}
