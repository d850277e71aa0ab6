"""Binding a request's words to this home: its people, its sentences and its clock."""

from dataclasses import replace
from datetime import datetime

from assistant.answer import period as periods
from assistant.answer.catalogue import Catalogue
from assistant.answer.gating import Gates
from assistant.answer.numbers import Amount, UnclearAmount, parse_amount
from assistant.answer.operand import Operand, Query
from assistant.answer.people import ANYONE, Names, People
from assistant.answer.period import Period
from assistant.answer.program import Program, Tag
from assistant.answer.reply import Refusal, not_understood
from assistant.answer.request import SECOND_SIDE, Request
from assistant.answer.subjects import Subjects
from assistant.answer.timeline import HOUR
from assistant.answer.timewords import UnclearTime, parse_period

_A_LONG_DAY = 36 * HOUR


class Binder:
    """Turns one request into a query, or refuses it. No copied word may go unused."""

    def __init__(
        self, request: Request, catalogue: Catalogue, names: Names, gates: Gates, now: datetime
    ) -> None:
        self._request, self._slots, self._program = request, request.slots, request.program
        self._names, self._now = names, now
        self._subjects = Subjects(request, catalogue, names, gates, now)

    def bind(self) -> Query:
        """Resolve every slot."""
        slots, program = self._slots, self._program
        check_shape(self._request)
        if self._subjects.is_placed_only_by_stays():
            slots = self._slots = {
                Tag.WHERE2 if tag is Tag.WHERE else tag: words for tag, words in slots.items()
            }
            program = self._program = replace(program, relation="while")
        people, others = self._people()
        period = self._period(Tag.WHEN, self._default_period())
        if period.habitual and program.reduce == "none" and program.measure in {"time", "count", "duration"}:
            program = replace(program, group="day", reduce="usual")
        if program == Program("any", test="not") and period.end - period.start > _A_LONG_DAY:
            program = replace(program, group="day", reduce="some")  # "did she skip lunch this week?"
        if program.pick == "now" and not period.is_moment:
            if program.measure != "duration" and period.contains(self._now.timestamp()):
                period = periods.moment(self._now)  # "is she up this morning?"
            else:
                program = replace(program, pick="all")
        first = self._subjects.operand(
            slots.get(Tag.WHAT, ()), slots.get(Tag.WHERE, ()), people, period, first=True
        )
        second = self._second(first, others) if slots.keys() & SECOND_SIDE else None
        if focus := self._request.focus:
            that = Operand(
                {focus.meaning: focus.aspect}, periods.whole_log(self._now), first.people, only=focus
            )
            first, second = (that, None) if program.relation == "none" else (first, that)
        return Query(program, first, second, self._amount(), Tag.WHEN in slots)

    def _people(self) -> tuple[People, People]:
        first, second = self._slots.get(Tag.WHO, ()), self._slots.get(Tag.WHO2, ())
        before = self._request.people
        if second and not self._names.is_pronoun(second) and self._program.relation != "none":
            before = self._names.resolve(second)
        if self._program.measure == "whereabouts" and self._names.is_pronoun(first) and not before:
            return ANYONE, ANYONE
        people = self._names.resolve(first, before)
        return people, self._names.resolve(second, people or before) if second else people

    def _default_period(self) -> Period:
        program, now = self._program, self._now
        if program.pick == "now":
            return periods.moment(now)
        if program.reduce == "usual":
            return periods.usual_days(now)
        if program.group == "day":
            return periods.past_days(now, 7)
        compared = program.reduce != "none" or program.test != "none"
        latest = program.pick == "last" and (program.measure != "activity" or program.relation == "none")
        return (
            periods.whole_log(now)
            if not compared and (latest or program.measure == "time")
            else periods.today(now)
        )

    def _period(self, tag: Tag, default: Period) -> Period:
        if tag not in self._slots:
            return default
        if len(self._slots[tag]) > 1:
            raise not_understood()
        words = self._slots[tag][0]
        spread = self._program.group == "day" or tag is Tag.WHEN2
        days = self._request.days or (default if spread and default.start > 0 and not default.night else None)
        try:
            return parse_period(words, self._now, days)
        except UnclearTime as error:
            raise Refusal("declined", f'sorry, I can\'t tell what time you mean by "{words}"') from error

    def _amount(self) -> Amount | None:
        if Tag.AMOUNT not in self._slots:
            return None
        words = " or ".join(self._slots[Tag.AMOUNT])
        try:
            return parse_amount(words)
        except UnclearAmount as error:
            raise Refusal("declined", f'sorry, I can\'t tell how much you mean by "{words}"') from error

    def _second(self, first: Operand, people: People) -> Operand:
        slots = self._slots
        what, where = slots.get(Tag.WHAT2, ()), slots.get(Tag.WHERE2, ())
        if self._program.relation != "none":
            if not what and not where:
                raise not_understood()
        elif not what and (not where or Tag.WHERE in slots):
            what, where = slots.get(Tag.WHAT, ()), where or slots.get(Tag.WHERE, ())
        return self._subjects.operand(what, where, people, self._period(Tag.WHEN2, first.period), first=False)


def check_shape(request: Request) -> None:
    """Decline a program whose operands are missing, or that would leave copied words unused."""
    program = request.program
    has_second = bool(request.slots.keys() & SECOND_SIDE) or (
        request.focus is not None and program.relation != "none"
    )
    has_amount = Tag.AMOUNT in request.slots
    thresholded = program.test not in {"none", "not"}
    if program.relation != "none":
        fits = has_second and not has_amount
    elif program.group != "none":
        fits = not has_second and has_amount == thresholded
    elif thresholded or program.reduce == "direction":
        fits = has_second != has_amount
    else:
        fits = has_second == (program.reduce != "none") and not has_amount
    if not fits:
        raise not_understood()
