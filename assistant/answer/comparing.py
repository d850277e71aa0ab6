"""Test and reduce: thresholds, two sides, days, habits, the most and the least."""

import operator
import statistics
from collections.abc import Callable, Sequence
from dataclasses import replace

from assistant.answer import measures, wording
from assistant.answer.coverage import Coverage
from assistant.answer.measurer import Measurer
from assistant.answer.measures import Group
from assistant.answer.operand import Operand, Query
from assistant.answer.program import Aspect
from assistant.answer.reply import Finding, Refusal, not_understood
from assistant.answer.selection import Selection, Selector
from assistant.answer.timeline import DAY, Spell

_TESTS: dict[str, tuple[Callable[[float, float], bool], str]] = {
    "more": (operator.gt, "more than"),
    "less": (operator.lt, "less than"),
    "at_least": (operator.ge, "at least"),
    "at_most": (operator.le, "at most"),
    "exactly": (operator.eq, "exactly"),
}
_NAMES: dict[str, Callable[[Spell], Sequence[str | None]]] = {
    "place": lambda spell: [None if spell.meaning.meant.place == "out" else spell.meaning.meant.place],
    "activity": lambda spell: [spell.meaning.meant.action],
    "person": lambda spell: spell.meaning.people,
}


class Comparer:
    """Answers the programs that set numbers against a threshold or each other."""

    def __init__(self, query: Query, selector: Selector, coverage: Coverage, measurer: Measurer) -> None:
        self._query, self._program = query, query.program
        self._selector, self._coverage, self._measurer, self._now = selector, coverage, measurer, selector.now
        self._measure = query.program.measure
        if query.amount:
            if query.amount.unit == "bare" and self._measure == "duration":
                raise not_understood()
            self._measure = "duration" if query.amount.unit == "seconds" else "count"

    def answer(self, selection: Selection) -> Finding:
        """Apply the program's group, test and reduce."""
        if self._query.second:
            return self._two_sides(selection, self._query.second)
        self._measure = measures.chosen_measure(self._measure, [selection])
        if self._program.reduce == "direction" and self._query.amount:
            lead = self._number(selection) - self._query.amount.value
            way = "more" if lead > 0 else "less" if lead < 0 else "the same"
            return Finding("text", way, f"{way}: {self._describe(selection)}", selection.touching)
        if self._program.group == "none":
            holds = self._holds(selection)
            return Finding(
                "yes_no", holds, f"{_verdict(holds)} {self._describe(selection)}", selection.touching
            )
        if self._program.group == "day":
            groups = measures.by_day(
                selection, self._coverage, self._now, whole=self._program.reduce == "usual"
            )
            if not groups:
                raise Refusal("unwatched", "my log does not cover enough whole days to tell")
        else:
            groups = measures.by_name(selection, _NAMES[self._program.group])
            if self._program.group == "person" and any(not s.meaning.people for s in selection.happening):
                raise Refusal("unwatched", f"{selection.operand.happening}, but I can't tell who by")
        if self._program.reduce == "usual":
            return self._usual(selection, groups)
        if self._program.reduce in {"most", "least"}:
            return self._extreme(selection, groups)
        return self._tally(selection, groups)

    def _number(self, selection: Selection) -> float:
        return measures.number(selection, self._measure, self._program.pick)

    def _holds(self, selection: Selection) -> bool:
        if self._query.amount:
            return _TESTS[self._program.test][0](self._number(selection), self._query.amount.value)
        return bool(self._number(selection)) != (self._program.test == "not")

    def _describe(self, selection: Selection, value: float | None = None, when: str = "") -> str:
        operand = selection.operand
        value = self._number(selection) if value is None else value
        if not value:
            return f"I have no record that {operand.happening} {when or operand.period.words}"
        amount = "" if self._measure == "any" else measures.amount(value, self._measure)
        stretch = " at a stretch" if self._program.pick == "longest" else ""
        claim = operand.lasting if self._measure == "duration" else operand.happening
        return f"{claim} {amount}{stretch} {when or operand.period.words}"

    def _tally(self, selection: Selection, groups: list[Group]) -> Finding:
        program, operand, spells = self._program, selection.operand, selection.happening
        names = [group.label for group in groups if self._holds(group.selection)]
        if program.group != "day":
            noun = "person" if program.group == "person" else program.group
            counted = wording.counted(len(names), noun).replace("persons", "people").replace("ys", "ies")
            speech = f"my records that {operand.happening} {operand.period.words} show {counted}"
            return Finding(
                "count", len(names), speech + (f": {wording.listing(names)}" if names else ""), spells
            )
        claim = operand.lasting if self._measure == "duration" else operand.happening
        if amount := self._query.amount:
            worded = (
                wording.length(amount.value) if self._measure == "duration" else wording.times(amount.value)
            )
            claim += f" {'for ' * (self._measure == 'duration')}{_TESTS[program.test][1]} {worded}"
        others = [group.label for group in groups if group.label not in names]
        done, missed = (others, names) if program.test == "not" else (names, others)
        period = operand.period.words
        if not done:
            speech = f"I have no record that {claim} on any day {period}"
        elif not missed:
            speech = f"{claim} on every day that I have {period}, {len(groups)} in all"
        elif program.test == "not" or program.reduce == "every":
            speech = f"{period}, I have no record that {claim} on {wording.listing(missed, 'or')}"
        else:
            speech = f"{claim} on {wording.counted(len(done), 'day')} {period}: {wording.listing(done)}"
        if program.reduce in {"every", "some"}:
            holds = not others if program.reduce == "every" else bool(names)
            return Finding("yes_no", holds, f"{_verdict(holds)} {speech}", spells)
        if program.reduce == "how_many":
            return Finding("count", len(names), speech, spells)
        return Finding("list" if names else "none", names or None, speech, spells)

    def _usual(self, selection: Selection, days: list[Group]) -> Finding:
        operand = selection.operand
        spells = [spell for day in days for spell in day.selection.starting]
        if not spells:
            return self._measurer.nothing(selection)
        words = "" if operand.period.habitual else f" {operand.period.words}"
        basis = f"going by {wording.counted(len(days), 'day')}{words}"
        if self._measure == "time":
            hour, minute = divmod(round(self._usual_clock(spells) / 60) % (DAY // 60), 60)
            speech = f"{basis}, {operand.happening} usually at about {wording.clock(hour, minute)}"
            return Finding("clock", f"{hour:02}:{minute:02}", speech, spells)
        mean = statistics.fmean(self._number(day.selection) for day in days)
        if self._measure == "any":
            speech = (
                f"{operand.happening} on {round(mean * len(days))} of {wording.counted(len(days), 'day')}"
            )
            return Finding("yes_no", mean > 0.5, f"{_verdict(mean > 0.5)} {speech}{words}", spells)
        each = "a night" if operand.period.night else "a day"
        speech = f"{basis}, {self._describe(selection, mean, each)} on average"
        return Finding(
            self._measure, round(mean) if self._measure == "duration" else round(mean, 2), speech, spells
        )

    def _usual_clock(self, spells: Sequence[Spell]) -> float:
        return measures.median_clock([measures.second_of_day(spell.start, self._now) for spell in spells])

    def _extreme(self, selection: Selection, groups: list[Group]) -> Finding:
        most, operand = self._program.reduce == "most", selection.operand
        if not selection.happening:
            return self._measurer.nothing(selection)
        if self._measure == "time":
            spells = {
                g.label: g.selection.starting[-1 if most else 0] for g in groups if g.selection.starting
            }
            if not spells:
                return self._measurer.nothing(selection)
            usual = self._usual_clock(list(spells.values()))
            clocks = {
                label: measures.second_of_day(spell.start, self._now) for label, spell in spells.items()
            }
            scores = {label: measures.around_the_clock(clock, usual) for label, clock in clocks.items()}
        else:
            scores = {group.label: self._number(group.selection) for group in groups}
        if not scores:
            raise Refusal(
                "unwatched", f"my records that {operand.happening} don't name a {self._program.group}"
            )
        best = (max if most else min)(scores.values())
        winners = [group for group in groups if scores.get(group.label) == best]
        names = [group.label for group in winners]
        if self._measure == "time":
            rank, detail = "latest" if most else "earliest", wording.tell(spells[names[0]], self._now)
        else:
            own = winners[0].selection
            meanings = {spell.meaning: operand.matches[spell.meaning] for spell in own.happening}
            people = frozenset(names[:1]) if self._program.group == "person" else operand.people
            where = (
                f"in the {names[0]}"
                if self._program.group == "place" and not operand.is_open
                else operand.where
            )
            narrowed = replace(
                own.operand,
                matches=meanings,
                people=people,
                where=where,
                is_open=not meanings and operand.is_open,
            )
            rank, detail = self._program.reduce, self._describe(replace(own, operand=narrowed), best)
        speech = f"{detail}, the {rank} of any {self._program.group}"
        speech += f" {operand.period.words}" if self._program.group == "day" else ""
        speech += f", tied with {wording.listing(names[1:])}" if names[1:] else ""
        evidence = [spell for group in winners for spell in group.selection.happening]
        return Finding("list" if names[1:] else "text", names if names[1:] else names[0], speech, evidence)

    def _two_sides(self, first: Selection, other: Operand) -> Finding:
        program = self._program
        timed = self._measure == "time"
        earlier = None
        if other.period.habitual:
            earlier = measures.usual_periods(first.operand.period, self._coverage, self._now)
            if not earlier:
                raise Refusal("unwatched", "my log does not go back far enough to know what is usual")
            other = other.during(
                replace(other.period, spans=((earlier[-1].start, earlier[0].end),), night=earlier[0].night)
            )
        second = self._selector.select(other, edges=timed)
        self._measure = measures.chosen_measure(self._measure, [first, second])
        samples = [second.during(period) for period in earlier] if earlier else [second]
        evidence = [*first.happening, *([] if earlier else second.happening)]
        if timed:
            ours, theirs = self._moment(first), [spell for spell in map(self._moment, samples) if spell]
            if ours is None or not theirs:
                return self._measurer.nothing(second if ours else first)
            usual = self._usual_clock(theirs)
            lead = measures.around_the_clock(measures.second_of_day(ours.start, self._now), usual)
            lead = ours.start - theirs[0].start if other.period == first.operand.period else lead
            usually = f"the usual is about {wording.clock(*divmod(int(usual) // 60, 60))}"
            against = usually if earlier else wording.tell(theirs[0], self._now)
            speech = f"{wording.tell(ours, self._now)}, and {against}"
        else:
            values = self._number(first), statistics.fmean(map(self._number, samples))
            lead = values[0] - values[1]
            against = self._describe(second, values[1], "on an average day before" if earlier else "")
            speech = f"{self._describe(first)}, and {against}"
            if program.reduce == "every":
                return Finding("yes_no", all(values), f"{_verdict(all(values))} {speech}", evidence)
        return self._outcome(lead, speech, first, second, evidence)

    def _moment(self, selection: Selection) -> Spell | None:
        first_of_day = self._program.reduce == "least" and selection.starting
        rising = Aspect.END in selection.operand.matches.values() and selection.operand.is_sleep
        return selection.starting[0] if first_of_day and not rising else measures.main_spell(selection)

    def _outcome(
        self, lead: float, speech: str, first: Selection, second: Selection, evidence: list[Spell]
    ) -> Finding:
        program = self._program
        if program.test != "none":
            holds = _TESTS[program.test][0](lead, 0)
            return Finding("yes_no", holds, f"{_verdict(holds)} {speech}", evidence)
        if program.reduce == "difference":
            apart = wording.length(abs(lead)) if self._measure == "duration" else f"{round(abs(lead), 1):g}"
            return Finding(self._measure, round(abs(lead)), f"{speech}, a difference of {apart}", evidence)
        if lead == 0:
            return Finding(
                "text" if evidence else "none",
                "the same" if evidence else None,
                f"it's the same: {speech}",
                evidence,
            )
        if program.reduce == "direction":
            return Finding(
                "text",
                "more" if lead > 0 else "less",
                f"{'more' if lead > 0 else 'less'}: {speech}",
                evidence,
            )
        a, b = first.operand, second.operand
        winner = a if (lead > 0) == (program.reduce == "most") else b
        if a.people != b.people:
            label = winner.who
        elif a.period.label != b.period.label:
            label = winner.period.label
        elif a.where != b.where and a.where and b.where:
            label = winner.where.partition(" ")[2].removeprefix("the ")
        else:
            label = winner.label
        return Finding("text", label, speech, evidence)


def _verdict(holds: bool) -> str:
    return "yes, by my records:" if holds else "not by my records:"
