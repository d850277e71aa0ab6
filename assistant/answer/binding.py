"""Binding a request's words to this home: its people, its sentences and its clock."""

from dataclasses import replace
from datetime import datetime

from assistant.answer import period as periods
from assistant.answer.catalogue import Catalogue, Meaning
from assistant.answer.gating import Gates, most_direct
from assistant.answer.numbers import Amount, UnclearAmount, parse_amount
from assistant.answer.operand import Matches, Operand, Query
from assistant.answer.people import ANYONE, Names, People
from assistant.answer.period import Period
from assistant.answer.program import Aspect, Program, Tag
from assistant.answer.reply import Refusal, not_understood
from assistant.answer.request import SECOND_SIDE, Request
from assistant.answer.timeline import HOUR
from assistant.answer.timewords import UnclearTime, parse_period
from assistant.answer.wording import listing
from assistant.log.sentence import Shape

_NEED_NO_SUBJECT = {"activity", "object", "summary", "health", "left_on"}
_EVENING_BEFORE_NIGHT = 4 * HOUR
_A_LONG_DAY = 36 * HOUR


class Binder:
    """Turns one request into a query, or refuses it. No copied word may go unused."""

    def __init__(
        self, request: Request, catalogue: Catalogue, names: Names, gates: Gates, now: datetime
    ) -> None:
        self._request, self._slots, self._program = request, request.slots, request.program
        self._catalogue, self._names, self._gates, self._now = catalogue, names, gates, now

    def bind(self) -> Query:
        """Resolve every slot."""
        slots, program = self._slots, self._program
        check_shape(self._request)
        people, others = self._people()
        period = self._period(Tag.WHEN, self._default_period())
        if period.habitual and program.reduce == "none" and program.measure in {"time", "count", "duration"}:
            program = replace(program, group="day", reduce="usual")
        if program == Program("any", test="not") and period.end - period.start > _A_LONG_DAY:
            program = replace(program, group="day", reduce="some")  # "did she skip lunch this week?"
        if program.pick == "now" and not period.is_moment:
            program = replace(program, pick="all" if program.measure == "duration" else "now")
            period = period if program.pick == "all" else self._only_today(period)
        first = self._operand(slots.get(Tag.WHAT, ()), slots.get(Tag.WHERE, ()), people, period, first=True)
        second = self._second(first, others) if slots.keys() & SECOND_SIDE else None
        if focus := self._request.focus:
            that = Operand(
                {focus.meaning: focus.aspect}, periods.whole_log(self._now), first.people, only=focus
            )
            first, second = (that, None) if program.relation == "none" else (first, that)
        return Query(program, first, second, self._amount(), Tag.WHEN in slots)

    def _only_today(self, period: Period) -> Period:
        if not period.contains(self._now.timestamp()):
            raise not_understood()
        return periods.moment(self._now)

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
        return self._operand(what, where, people, self._period(Tag.WHEN2, first.period), first=False)

    def _operand(
        self, what: tuple[str, ...], where: tuple[str, ...], people: People, period: Period, *, first: bool
    ) -> Operand:
        kin, matches, place_words = self._subject(what, where, people, first=first)
        company = (
            self._names.resolve(self._slots.get(Tag.WITH, ()), self._request.people) if first else ANYONE
        )
        if first and Tag.WITH in self._slots:
            matches = {m: a for m, a in matches.items() if len(m.people) > 1 and company <= set(m.people)}
        is_open = not what and (not where or bool(place_words))
        own = {m: a for m, a in matches.items() if self._tells_of(m, people, first=first)}
        unnamed = {m: a for m, a in matches.items() if not m.people and m not in own}
        if people and not is_open and kin and all(m.is_guess and people.isdisjoint(m.people) for m in kin):
            owners = sorted({name for meaning in kin for name in meaning.people})
            asked_about = listing(sorted(people))
            speech = f"my only sensor for that is {listing(owners)}'s; it says nothing about {asked_about}"
            raise Refusal("unwatched", speech)
        asked = set(own or unnamed or kin)
        is_sleep = not is_open and bool(asked) and asked <= self._gates.of_kind("sleep")
        if (
            period.night
            and not is_open
            and asked & (self._gates.of_kind("eat dinner") | self._gates.of_kind("cook dinner"))
        ):
            period = self._with_evening(period)
        phrase = " or ".join(what or where)
        return Operand(own, period, people, kin, unnamed, is_open, is_sleep, place_words, company, phrase)

    def _with_evening(self, night: Period) -> Period:
        """Widen a night, since "dinner last night" was before nine."""
        starts_at_nine = [
            datetime.fromtimestamp(start, self._now.tzinfo).hour == 21 for start, _ in night.spans
        ]
        spans = zip(night.spans, starts_at_nine, strict=True)
        return replace(night, spans=tuple((s - _EVENING_BEFORE_NIGHT * wide, e) for (s, e), wide in spans))

    def _tells_of(self, meaning: Meaning, people: People, *, first: bool) -> bool:
        if not people or not people.isdisjoint(meaning.people):
            return True
        program = self._program
        if program.measure == "whereabouts":  # anyone may have moved "the" glasses, but not "his" ones
            return {"her", "his", "their"}.isdisjoint(meaning.meant.action.split()) and not meaning.is_guess
        # The state of a door is the same whoever is asked about, and so is an event that only marks a time.
        state = (
            program.pick == "now"
            or program.measure == "left_on"
            or (not first and program.relation != "none")
        )
        return state and meaning.meant.shape is Shape.THING

    def _subject(
        self, what: tuple[str, ...], where: tuple[str, ...], people: People, *, first: bool
    ) -> tuple[Matches, Matches, str]:
        """Give the matches anywhere, those in the place named, and words for that place."""
        everything = dict.fromkeys(self._catalogue.meanings, Aspect.DURING)
        if not where:
            kin = self._match(what, people) if what else everything
            return kin, kin, ""
        if (
            not what
            and not (first and self._program.measure in _NEED_NO_SUBJECT)
            and not (first and self._program.group == "activity")
        ):
            kin = self._match(where, people, as_place=True)
            return kin, kin, ""
        places = self._places(where)
        kin = self._match(what, people, required=False) if what else everything
        there = {m: a for m, a in kin.items() if m.meant.place in places}
        if what and not there:
            # "Leave" and "the kitchen" may have been copied apart, and "the bath" may be no room.
            whole = self._match(
                tuple(f"{w} {place}" for w in what for place in where), people, required=False
            )
            if whole and (not kin or not places or all(m.meant.place in places for m in whole)):
                return whole, whole, ""
        if not kin or not places:
            raise _unwatched(what if what and not kin else where)
        if not there and not any(meaning.meant.place for meaning in kin):
            raise Refusal("unwatched", f'my records of "{" or ".join(what)}" don\'t say where it was')
        return kin, there, listing(sorted(set(places.values())), "or")

    def _places(self, where: tuple[str, ...]) -> dict[str | None, str]:
        return {
            place: self._catalogue.places[place] for phrase in where for place in self._gates.places(phrase)
        }

    def _match(
        self, phrases: tuple[str, ...], people: People, *, as_place: bool = False, required: bool = True
    ) -> Matches:
        union: dict[Meaning, Aspect] = {}
        for phrase in phrases:
            found = self._gates.match(phrase)
            if self._request.verb and found and all(meaning.meant.thing for meaning in found):
                found = self._gates.match(f"{phrase} {self._request.verb}")
            if not found:
                if required:
                    raise _unwatched((phrase,))
                return {}
            theirs = {m: a for m, a in found.items() if not people or not m.people or people & set(m.people)}
            keep_all = self._program.measure == "whereabouts"
            union |= found if keep_all else most_direct(theirs or found, as_place=as_place)
        return union


def _unwatched(phrases: tuple[str, ...]) -> Refusal:
    return Refusal("unwatched", f'nothing in this home records "{" or ".join(phrases)}"')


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
    elif thresholded:
        fits = has_second != has_amount
    else:
        fits = has_second == (program.reduce != "none") and not has_amount
    if not fits:
        raise not_understood()
