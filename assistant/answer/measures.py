"""The numbers in a selection, and the groups that it falls into."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from assistant.answer import wording
from assistant.answer.coverage import Coverage
from assistant.answer.period import USUAL_DAY_COUNT, Period, day_span
from assistant.answer.program import Aspect
from assistant.answer.reply import Refusal
from assistant.answer.selection import Selection, pick
from assistant.answer.timeline import DAY, Spell

# Of things shorter than this, "more" means more often; of longer ones, more time.
_BRIEF = 240


class Group(NamedTuple):
    """One day, place, activity, person or side of a comparison."""

    label: str
    selection: Selection


def chosen_measure(measure: str, selections: Iterable[Selection]) -> str:
    """Decide whether an unspecific "more" is about time or occasions."""
    if measure != "amount":
        return measure
    lengths = [[spell.end - spell.start for spell in selection.around] for selection in selections]
    return "duration" if any(own and statistics.fmean(own) > _BRIEF for own in lengths) else "count"


def number(selection: Selection, measure: str, which: str = "all") -> float:
    """Count a selection, or add up its time."""
    if which not in {"all", "now"}:
        selection = pick(selection, which, selection.starting)
    if measure == "any":
        return float(bool(selection.happening))
    if measure == "count":
        return _occasions(selection.starting)
    if selection.touching and not any(spell.lasts for spell in selection.around):
        raise Refusal("unwatched", f"I record when {selection.operand.happening}, but not for how long")
    return selection.seconds


def _occasions(spells: Sequence[Spell]) -> int:
    """Count spells, but not an activity logged twice at once, as "exercised" and as "ran"."""
    counted: dict[tuple[str, ...], Spell] = {}
    repeats = 0
    for spell in spells:
        last = counted.get(spell.meaning.people)
        spanned = last is not None and last.event.end is not None and spell.start < last.end
        if (
            last
            and spanned
            and spell.meaning.is_activity
            and spell.event.end
            and spell.meaning != last.meaning
        ):
            repeats += 1
        else:
            counted[spell.meaning.people] = spell
    return len({(spell.start, spell.event) for spell in spells}) - repeats


def main_spell(selection: Selection) -> Spell | None:
    """Give the spell that a plain "when" means: the latest, but a night's first sleep."""
    spells, operand = selection.starting, selection.operand
    if operand.is_sleep and operand.period.night and not spells:
        spells = [s for s in selection.around if 0 <= s.start - operand.period.end < DAY / 4][:1]
    if not spells:
        return None
    return (
        spells[0]
        if operand.is_sleep and operand.period.night and spells[0].aspect is not Aspect.END
        else spells[-1]
    )


def second_of_day(moment: float, now: datetime) -> int:
    """Give the wall-clock time, in seconds since midnight."""
    then = datetime.fromtimestamp(moment, now.tzinfo)
    return then.hour * 3600 + then.minute * 60 + then.second


def around_the_clock(later: float, earlier: float) -> float:
    """Subtract clock times the short way round, so that 00:30 is an hour later than 23:30."""
    return (later - earlier + DAY / 2) % DAY - DAY / 2


def median_clock(clocks: Sequence[int]) -> float:
    """Give the median of clock times, with the circle cut at its widest empty stretch."""
    ordered = sorted(clocks)
    _, cut = max(((b - a) % DAY, b) for a, b in zip([ordered[-1], *ordered], ordered, strict=False))
    return (statistics.median((clock - cut) % DAY for clock in ordered) + cut) % DAY


def by_day(selection: Selection, coverage: Coverage, now: datetime, *, whole: bool = False) -> list[Group]:
    """Split by calendar day, or by night; days that the log misses (with `whole`, in part) are left out."""
    period = selection.operand.period
    first = datetime.fromtimestamp(max(period.start, coverage.begins - DAY), now.tzinfo).date()
    last = datetime.fromtimestamp(min(period.end - 1, now.timestamp()), now.tzinfo).date()
    groups = []
    for day in (first + timedelta(days=n) for n in range((last - first).days + 1)):
        low, high = day_span(day, day, now.tzinfo)
        if period.night or period.is_moment:
            spans = tuple(span for span in period.spans if low <= span[0] < high)
        else:
            spans = tuple((max(s, low), min(e, high)) for s, e in period.spans if s < high and e > low)
        name = wording.day_name(day, with_date=(last - first).days > 7)
        part = replace(period, spans=spans, words=f"on {name}", label=name)
        if spans and (coverage.is_mostly_heard(part) if whole else coverage.is_heard(part)):
            groups.append(Group(name, selection.during(part)))
    return groups


def by_name(selection: Selection, names: Callable[[Spell], Iterable[str | None]]) -> list[Group]:
    """Split by place, activity or person, in order of first appearance."""
    groups: dict[str, list[Spell]] = {}
    for spell in selection.happening:
        for name in filter(None, names(spell)):
            groups.setdefault(name, []).append(spell)
    return [Group(name, selection.keeping(spells)) for name, spells in groups.items()]


def usual_periods(period: Period, coverage: Coverage, now: datetime) -> list[Period]:
    """Give the same hours on earlier days, so that half a day is not set against whole ones."""
    spans = [(start, min(end, now.timestamp())) for start, end in period.spans]
    step = max(1, round((spans[-1][1] - spans[0][0]) / DAY))

    def back(moment: float, count: int) -> float:
        return (datetime.fromtimestamp(moment, now.tzinfo) - timedelta(days=count)).timestamp()

    earlier = [
        replace(period, spans=tuple((back(start, count), back(end, count)) for start, end in spans))
        for count in range(step, max(USUAL_DAY_COUNT, step) + 1, step)
    ]
    return [part for part in earlier if coverage.is_mostly_heard(part)]


def amount(value: float, measure: str) -> str:
    """Word a count or a duration, to follow a clause."""
    return f"for {wording.length(value)}" if measure == "duration" else wording.times(value)
