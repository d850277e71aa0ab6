"""Sensors that the user describes in the configuration."""

import json
from contextlib import suppress
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from assistant.log.fields import Words
from assistant.log.sentence import OPPOSITE, SOMEONE, acted, happened, moved
from assistant.sensors.tracker import Signal

ANY_OTHER = "*"
NO_READING = frozenset({"", "null", "none", "nan", "unknown", "unavailable"})
ON, OFF = frozenset({"true", "on", "1"}), frozenset({"false", "off", "0"})
PAIRS = (
    (ON, OFF),
    (frozenset({"open", "opened"}), frozenset({"closed", "close"})),
    (frozenset({"unlock", "unlocked"}), frozenset({"lock", "locked"})),
)


def _token(value: object) -> str | None:
    """Spell a value one way, whether it came as JSON, TOML or bare text. None for a table or a list."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip().casefold() if isinstance(value, str | int | float | None) else None


def _tokens(values: object) -> list[str | None]:
    tokens = [_token(value) for value in (values if isinstance(values, list) else [values])]
    if not tokens or None in tokens:
        raise ValueError("must be true, false, a number, text in quotes, or a list of those")
    if NO_READING.intersection(tokens):
        raise ValueError('empty, "unknown", "unavailable" and the like mean that there is no reading')
    return tokens


def _exact(topic: str) -> str:
    if "+" in topic or "#" in topic or not topic.isprintable():
        raise ValueError("must be one exact topic, with no + or #")
    return topic


def _without_article(noun: str) -> str:
    return noun[4:] if noun.lower().startswith("the ") else noun


Topic = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_exact)]
Values = Annotated[frozenset[str], BeforeValidator(_tokens)]
Phrase = Annotated[Words, AfterValidator(lambda words: words.rstrip(".") or words)]
Noun = Annotated[Phrase, AfterValidator(_without_article)]


def decode(text: str) -> Any:
    """Read a payload as JSON or, failing that, as a bare word. Raises ValueError for broken JSON."""
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    if text.lstrip().startswith(("{", "[")):
        raise ValueError("broken JSON")
    return text


class SensorMapping(BaseModel):
    """One [sensors.NAME] table. docs/configuration.md describes the keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    topic: Topic
    field: Words | None = None
    value: Values
    """No default: a contact sensor says true for closed, and a guess would swap opened and closed."""
    off_value: Values | None = None
    momentary: bool = False
    person: Words | None = None
    activity: Phrase | None = None
    off_activity: Phrase | None = None
    thing: Noun | None = None
    verb: Phrase | None = None
    off_verb: Phrase | None = None
    place: Noun | None = None
    means: Phrase | None = None

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        faults = {
            "needs a thing, an activity or a place": not (self.thing or self.activity or self.place),
            "takes a thing or an activity, not both; `means` says what a thing stands for": (
                self.thing and self.activity
            ),
            "means goes with a thing or a place, not with an activity": self.means and self.activity,
            "verb and off_verb need a thing": (self.verb or self.off_verb) and not self.thing,
            "off_activity needs an activity": self.off_activity and not self.activity,
            "a momentary sensor is never off": (
                self.momentary and (self.off_value or self.off_verb or self.off_activity)
            ),
            "needs off_value, or momentary = true if it is a button": not (self.momentary or self._off),
            "value and off_value overlap": self.value & self._off,
        }
        for fault, found in faults.items():
            if found:
                raise ValueError(fault)
        return self

    @cached_property
    def _off(self) -> frozenset[str]:
        opposites = (off for pair in PAIRS for on, off in (pair, pair[::-1]) if self.value <= on)
        return self.off_value or next(opposites, frozenset())

    @property
    def owner(self) -> str | None:
        """The person whom this sensor tells about without naming them."""
        return self.person if self.thing or self.means else None

    def signal(self, name: str) -> Signal:
        """Word what the sensor logs. Only what was sensed: a pill box says "opened", never "took"."""
        doer = SOMEONE if self.owner else self.person or SOMEONE
        off_text = None
        if self.thing:
            verb = self.verb or ("pressed" if self.momentary else "opened")
            on_text = happened(self.thing, verb, self.place)
            if not self.momentary and (off_verb := self.off_verb or OPPOSITE.get(verb)):
                off_text = happened(self.thing, off_verb, self.place)
        elif self.activity:
            on_text = acted(doer, self.activity, self.place)
            if self.off_activity:
                off_text = acted(doer, self.off_activity, self.place)
        else:
            on_text = moved(doer, self.place or "")
        return Signal(
            source=name,
            key=json.dumps([on_text, name, self.topic, self.field, sorted(self.value)]),
            on_text=on_text,
            off_text=off_text,
            lasting=bool(self.activity and not self.off_activity and not self.momentary),
            momentary=self.momentary,
            resets=not (self.thing or self.activity) and doer == SOMEONE,
        )

    def is_on(self, payload: Any) -> bool | None:
        """Read a decoded payload; None if it says nothing of this sensor. Raises ValueError if it is odd."""
        for part in self.field.split(".") if self.field else ():
            if not isinstance(payload, dict):
                raise ValueError(f"not a JSON object with the field {self.field}")
            if part not in payload:  # many devices send only what changed
                return None
            payload = payload[part]
        token = _token(payload)
        if token is None:
            raise ValueError("not a single value; check the sensor's `field`")
        if token in NO_READING:
            return None
        if token in self.value:
            return True
        if self.momentary or token in self._off or ANY_OTHER in self._off:
            return False
        raise ValueError(f"{token!r:.40} is neither the sensor's `value` nor its `off_value`")
