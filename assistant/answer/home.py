"""What the configuration says about a home."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class Sensor:
    """One sentence that a configured sensor can log."""

    text: str
    source: str | None = None
    means: str | None = None
    """A past-tense activity that the sentence stands for: "took her medicine"."""
    owner: str | None = None
    """The one person whom the sensor tells about."""


@dataclass(frozen=True)
class Home:
    """The time zone, the people with their aliases, and the sensors."""

    zone: ZoneInfo
    speaker: str | None = None
    people: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    sensors: tuple[Sensor, ...] = ()
    longest_ongoing: float = 24 * 3600
    """After this many seconds an event with no end is no longer believed to be going on."""
