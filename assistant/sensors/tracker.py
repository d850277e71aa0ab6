"""From readings to events: only a change is news."""

from dataclasses import dataclass
from typing import Any, TypedDict

from assistant.log.event import Event, Gap, Record


@dataclass(frozen=True)
class Signal:
    """Something that is on or off, and what to log about it."""

    source: str
    key: str
    """Names its remembered state. It changes whenever "on" comes to mean something else."""
    on_text: str
    off_text: str | None = None
    lasting: bool = False
    """The event goes on until the signal is off."""
    momentary: bool = False
    """It has no state: each "on", such as a button's press, is an event."""
    resets: bool = False
    """It turns off by itself, as a motion sensor does, so "on" is always recent."""


@dataclass(frozen=True)
class Arrival:
    """How a message came."""

    time: float
    replayed: bool = False
    """It is the broker's retained copy, of unknown age."""
    earliest: float | None = None
    """The start of the break in listening, if it was replayed or may have waited in a queue."""


class _State(TypedDict):
    on: bool | None
    """None until the first reading."""
    since: float
    """When the watch began, or the state last changed."""
    logged: bool
    """Whether that change was logged."""


class Tracker:
    """Remembers each signal's state."""

    def __init__(self, signals: list[Signal], saved: dict[str, Any], now: float, longest: float) -> None:
        """Take up the `saved` states. A lasting event is believed for at most `longest` seconds."""
        self.states: dict[str, _State] = {
            signal.key: saved.get(signal.key) or _State(on=None, since=now, logged=False)
            for signal in signals
        }
        self._longest = longest

    def read(self, signal: Signal, arrival: Arrival, *, on: bool) -> list[Record]:
        """Take a reading, and give what it adds to the log."""
        if signal.momentary:
            return [_event(signal, signal.on_text, arrival)] if on and not arrival.replayed else []
        before = self.states[signal.key]
        if before["on"] == on:
            return []
        records = self._begun(signal, arrival, before) if on else self._ended(signal, arrival, before)
        self.states[signal.key] = _State(on=on, since=arrival.time, logged=bool(records))
        return records

    def _begun(self, signal: Signal, arrival: Arrival, before: _State) -> list[Record]:
        # After a power cut a broker can replay a state older than the last one that it sent.
        if arrival.replayed:
            return []
        if before["on"] is None and not signal.resets:
            # A first reading may be a battery report that repeats an older state, so its time is unsure.
            arrival = Arrival(arrival.time, earliest=before["since"])
        return [_event(signal, signal.on_text, arrival, ongoing=signal.lasting)]

    def _ended(self, signal: Signal, arrival: Arrival, before: _State) -> list[Record]:
        # Even a replay may end what was seen to begin; otherwise a door would stay open in the log.
        if before["on"] is None or (arrival.replayed and not before["logged"]):
            return []
        if signal.off_text:
            return [_event(signal, signal.off_text, arrival)]
        if not (signal.lasting and before["logged"]):
            return []
        start = before["since"]
        end = max(start, arrival.time if arrival.earliest is None else arrival.earliest)
        if end - start > self._longest:  # the sensor was stuck or silent
            return [Gap(start, arrival.time, signal.source)]
        return [Event(start, signal.on_text, end=end, source=signal.source)]


def _event(signal: Signal, text: str, arrival: Arrival, *, ongoing: bool = False) -> Event:
    unsure = arrival.earliest is not None and arrival.earliest < arrival.time
    earliest = arrival.earliest if unsure else None
    return Event(arrival.time, text, ongoing=ongoing, source=signal.source, earliest=earliest)
