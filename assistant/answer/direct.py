"""Measuring one selection: whether, how often, how long, when, where, who and what."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from assistant.answer import measures, wording
from assistant.answer.program import Aspect, Network, Program
from assistant.answer.reply import AskBack, Finding, Refusal, not_understood
from assistant.answer.selection import Selection, Selector, pick
from assistant.answer.timeline import Spell, merge
from assistant.log.event import iso_time
from assistant.log.sentence import Shape


class Direct:
    """Measures a selection. `scope` words its period and relation: "today after lunch"."""

    def __init__(self, selector: Selector, network: Network, program: Program, scope: str) -> None:
        self._selector, self._network, self._program, self._scope = selector, network, program, scope
        self._now = selector.now

    def measure(self, selection: Selection) -> Finding:
        """Apply the program's pick and measure."""
        ways: dict[str, Callable[[Selection], Finding | None]] = {
            "any": self._any,
            "count": self._count,
            "duration": self._duration,
            "gap": self._gap,
            "time": self._time,
            "since": self._time,
            "place": self._place,
            "whereabouts": self._place,
            "person": self._person,
            "companion": self._person,
            "activity": self._activity,
            "object": self._activity,
        }
        if self._program.measure not in ways:
            raise not_understood()
        return ways[self._program.measure](selection) or self.nothing(selection)

    def nothing(self, selection: Selection, kind: str = "none", value: bool | int | None = None) -> Finding:
        """Say that there is no record, and when it did last happen."""
        operand = selection.operand
        last = self._selector.latest(operand)
        speech = f"I have no record that {operand.happening} {self._scope}".strip()
        if operand.period.is_moment and operand.period.start == self._now.timestamp():
            speech = f"I have no record that {operand.happening} just now"
        if last is None:
            return Finding(kind, value, speech if operand.period.start == 0 else f"{speech}, or ever")
        return Finding(kind, value, f"{speech}; the last I have is that {self._tell(last)}", [last], last)

    def _tell(self, spell: Spell) -> str:
        return wording.tell(spell, self._now)

    def _any(self, selection: Selection) -> Finding:
        if self._program.pick == "now":
            return self._state(selection)
        spells = selection.happening
        skipped = self._program.test == "not"
        if not spells:
            return self.nothing(selection, "yes_no", skipped)
        said = self._tell(spells[-1])
        period = selection.operand.period
        if spells[-1].start < period.start and spells[-1].lasts:
            said += (
                " and that has not ended"
                if spells[-1].under_way
                else f", until {wording.when(spells[-1].end, self._now)}"
            )
        if len(spells) > 1 and not selection.operand.is_open:
            said += f", the last of {len(spells)} records {self._scope}"
        elif self._program.relation != "none":
            said += f", which was {self._scope}"
        opening = "no," if skipped else "yes, but only in the night:" if self._is_stale(selection) else "yes,"
        return Finding("yes_no", not skipped, f"{opening} {said}", spells, spells[-1])

    def _is_stale(self, selection: Selection) -> bool:
        """Tell whether all of today's evidence really belongs to the day before."""
        period, now = selection.operand.period, self._now
        dawn = now.replace(hour=wording.SMALL_HOURS_END, minute=0, second=0).timestamp()
        is_today = period.start == now.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        return (
            is_today
            and now.timestamp() >= dawn
            and all(
                spell.end < dawn or (spell.aspect is Aspect.START and spell.start < dawn)
                for spell in selection.happening
            )
        )

    def _state(self, selection: Selection) -> Finding:
        operand, spells = selection.operand, selection.touching
        last = self._selector.latest(operand)
        if last and not spells and not last.lasts:
            speech = f"I can't tell, as I only record the moment; the last I have is that {self._tell(last)}"
            raise Refusal("unwatched", speech)
        things = {_thing_name(meaning.meant.thing, meaning.meant.place) for meaning in operand.matches}
        if (
            len(things) > 1
            and operand.phrase.startswith("the ")
            and 0 < len({s.meaning for s in spells}) < len(things)
        ):
            raise AskBack(f"{wording.listing(sorted(filter(None, things)), 'or')}?")
        if spells:
            spell = spells[-1]
            shape = spell.meaning.logged.shape
            said = wording.seen(spell, self._now) if shape in {Shape.MOVED, Shape.STAY} else self._tell(spell)
            return Finding(
                "yes_no",
                value=True,
                speech=f"yes, {said}, and I have no change since",
                spells=spells,
                focus=spell,
            )
        if last is None:
            return self.nothing(selection, "yes_no", value=False)
        if last.aspect is Aspect.END:  # she is not "up" because she has gone back to bed
            last = (
                self._selector.latest(replace(operand, matches=dict.fromkeys(operand.matches, Aspect.DURING)))
                or last
            )
            said = f"{self._tell(last)}, and I have no change since"
        else:
            said = self._tell(replace(last, start=last.end, aspect=Aspect.END))
        return Finding(
            "yes_no", value=False, speech=f"not as far as I know; {said}", spells=[last], focus=last
        )

    def _count(self, selection: Selection) -> Finding:
        count = int(measures.number(selection, "count"))
        if not count:
            return self.nothing(selection, "count", 0)
        spells = selection.starting
        last = f"{'' if count == 1 else 'last '}at {wording.when(spells[-1].start, self._now)}"
        speech = f"{_told(spells)}{selection.operand.happening} {wording.times(count)} {self._scope}, {last}"
        return Finding("count", count, speech, spells, spells[-1])

    def _duration(self, selection: Selection) -> Finding | None:
        which, operand = self._program.pick, selection.operand
        if which not in {"all", "now"}:
            selection = pick(selection, which, selection.starting)
        spells = selection.touching
        if not spells:
            return self.nothing(selection, "duration", 0) if which == "all" else None
        seconds = round(measures.number(selection, "duration"))
        length, spell = wording.length(seconds), spells[-1]
        if which == "all" and not operand.only:
            awake = operand.is_sleep and spell.aspect is Aspect.END and spell.meaning.logged.people
            subject = f"{operand.who} was awake" if awake else _lasting(selection)
            speech = f"{_told(spells)}{subject} for {length} {self._scope}"
        elif spell.under_way:
            speech = f"{self._tell(spell)}, which makes {length} so far"
        else:
            speech = f"{self._tell(spell)}, and that lasted {length}"
            speech += f", the {which} {self._scope}" if which in {"longest", "shortest"} else ""
        return Finding("duration", seconds, speech, spells, spell)

    def _gap(self, selection: Selection) -> Finding | None:
        spans = merge((spell.start, spell.end) for spell in selection.happening)
        if len(spans) < 2:
            speech = f"I have fewer than two records that {selection.operand.happening} {self._scope}"
            return Finding("none", None, speech, selection.happening) if spans else None
        start, end = max(((a[1], b[0]) for a, b in pairwise(spans)), key=lambda gap: gap[1] - gap[0])
        speech = (
            f"the longest gap {self._scope} between records that {selection.operand.happening} was "
            f"{wording.length(end - start)}, from {wording.when(start, self._now)} to {wording.when(end, self._now)}"
        )
        return Finding(
            "duration",
            round(end - start),
            speech,
            [s for s in selection.happening if start == s.end or end == s.start],
        )

    def _time(self, selection: Selection) -> Finding | None:
        which = self._program.pick
        if selection.operand.is_open:
            selection = _with_endings(selection)
        picked = pick(selection, which, selection.starting).around
        spell = measures.main_spell(selection) if which == "all" else picked[-1] if picked else None
        if spell is None:
            return None
        said = self._tell(spell)
        if self._program.measure == "since":
            seconds = round(self._now.timestamp() - spell.start)
            return Finding("duration", seconds, f"{said}, {wording.length(seconds)} ago", [spell], spell)
        if which in {"first", "longest"}:
            said += f", the {which} {self._scope}"
        elif len(picked) > 1 and selection.operand.period.start > 0 and spell is picked[-1]:
            said += f", the last of {len(picked)} records {self._scope}"
        return Finding("time", iso_time(spell.start, self._now.tzinfo), said, [spell], spell)  # type: ignore[arg-type]

    def _place(self, selection: Selection) -> Finding | None:
        operand, which = selection.operand, self._program.pick
        if operand.is_open and operand.period.is_moment:
            return self._whereabouts(selection)
        spells = selection.happening
        if which == "all":
            places = _distinct(
                s.meaning.meant.place for s in spells if s.meaning.meant.shape is not Shape.LEFT
            )
            if places:
                where = wording.listing([self._selector.timeline.catalogue.places[place] for place in places])
                subject = f"{operand.who} was seen" if operand.is_open else operand.happening
                subject = (
                    subject
                    if any(s.meaning.logged.people for s in spells) or not operand.is_open
                    else "there was activity"
                )
                return Finding("list", places, f"{subject} {where} {self._scope}", spells)
        placed = [spell for spell in spells if spell.meaning.meant.place]
        if self._program.measure == "place" and not operand.is_open and spells and spells[-1] not in placed:
            return self._inferred_place(spells[-1])
        if not placed:
            return self._inferred_place(spells[-1]) if spells and not operand.is_open else None
        spell = placed[0 if which == "first" else -1]
        opening = "the latest I have is that " if self._program.relation == "none" else f"{self._scope}, "
        return Finding("text", spell.meaning.meant.place, opening + self._tell(spell), [spell], spell)

    def _whereabouts(self, selection: Selection) -> Finding | None:
        moment = selection.operand.period.end
        known = [
            s
            for s in selection.around
            if s.start <= moment and (s.meaning.meant.place or s.meaning.meant.shape is Shape.CAME)
        ]
        known = [s for s in known if not s.meaning.derived]
        # A door that closes behind someone does not say where they are.
        known = [spell for spell in known if spell.meaning.meant.shape is not Shape.THING] or known
        if len(selection.operand.people) != 1 and len(self._selector.timeline.catalogue.residents) > 1:
            raise AskBack(
                f"do you mean {wording.listing(self._selector.timeline.catalogue.residents, 'or')}?"
            )
        if not known:
            return None
        spell = ([s for s in known if s.meaning.meant.shape is Shape.STAY and s.covers(moment)] or known)[-1]
        opening = "" if moment == self._now.timestamp() else f"as of {wording.when(moment, self._now)}, "
        return Finding(
            "text",
            spell.meaning.meant.place or "home",
            opening + wording.seen(spell, self._now),
            [spell],
            spell,
        )

    def _inferred_place(self, spell: Spell) -> Finding:
        """Place an event that names no room by a stay logged for the same time."""
        timeline = self._selector.timeline
        stays = [
            m
            for m in timeline.catalogue.meanings
            if m.meant.shape is Shape.STAY
            and m.meant.place
            and not m.derived
            and m.people[:1] == spell.meaning.people[:1]
        ]
        for stay in timeline.spells(stays, spell.start, spell.start):
            if stay.covers((spell.start + spell.end) / 2):
                speech = f"{self._tell(spell)}, while {wording.clause(stay.event)}"
                return Finding("text", stay.meaning.meant.place, speech, [spell, stay], spell)
        return Finding(
            "unwatched", None, f"{self._tell(spell)}, but I have no record of where", [spell], spell
        )

    def _person(self, selection: Selection) -> Finding | None:
        operand = selection.operand
        spells = pick(selection, self._program.pick, selection.happening).around
        if self._program.measure == "companion":
            return self._companions(selection, spells)
        names = _distinct(
            name for spell in spells for name in spell.meaning.people if name not in operand.company
        )
        if not spells:
            return None
        if not names:
            return Finding(
                "unwatched", None, f"{self._tell(spells[-1])}; I can't tell who", spells, spells[-1]
            )
        latest = {spell.meaning.people: spell for spell in spells}
        word = wording.seen if self._program.pick == "now" and not operand.is_open else wording.tell
        said = [
            word(spell, self._now).removeprefix("the latest I have is that ") for spell in latest.values()
        ]
        speech = wording.listing(said, longest=4)
        if any(not spell.meaning.people for spell in spells):
            speech += "; I can't tell who that was each time"
        elif all(spell.meaning.is_guess for spell in spells):
            speech += f"; that was probably {wording.listing(names)}, but I can't tell"
        return Finding("list", names, speech, spells, spells[-1])

    def _companions(self, selection: Selection, spells: Sequence[Spell]) -> Finding | None:
        operand = selection.operand
        shared = [spell for spell in spells if len(spell.meaning.people) > 1]
        asked = operand.people or {spell.meaning.people[0] for spell in shared}
        names = _distinct(name for spell in shared for name in spell.meaning.people if name not in asked)
        if names:
            latest = {spell.meaning.people: self._tell(spell) for spell in shared}
            return Finding(
                "list", names, wording.listing(list(latest.values()), longest=3), shared, shared[-1]
            )
        speech = f"I have no record of who was there when {operand.happening} {self._scope}"
        return Finding("none", None, speech, spells, spells[-1]) if spells else None

    def _activity(self, selection: Selection) -> Finding | None:
        operand, which = selection.operand, self._program.pick
        spells = selection.happening
        if operand.period.is_moment and which == "now" and not spells:
            spells = selection.around[-1:]
            if spells:
                said = f"I have nothing under way; the last I have is that {self._tell(spells[0])}"
                return Finding("text", spells[0].meaning.meant.action, said, spells, spells[0])
        if which in {"first", "last"}:
            spells = pick(selection, which, selection.starting or spells).around
        if not spells:
            return None
        if operand.period.is_moment or which != "all":
            spell = spells[-1]
            opening = "" if which == "now" or operand.period.start == 0 else f"{self._scope}, "
            said = opening + self._tell(spell) + (" and has not stopped" if spell.under_way else "")
            return Finding("text", self._name(spell), said, [spell], spell)
        deeds = _distinct(wording.happening([spell.meaning], operand.who) for spell in spells)
        deeds[1:] = [
            deed.removeprefix(f"{operand.who} ") if deeds[0].startswith(operand.who) else deed
            for deed in deeds[1:]
        ]
        speech = f"{_told(spells)}{wording.listing(deeds)} {operand.where} {self._scope}"
        return Finding(
            "list",
            _distinct(map(self._name, spells)),
            speech,
            spells,
            spells[-1] if len(deeds) == 1 else None,
        )

    def _name(self, spell: Spell) -> str:
        action = spell.meaning.meant.action
        copied = (
            self._network.copy_object(spell.meaning.meant.topic) if self._program.measure == "object" else ""
        )
        start = action.casefold().rfind(copied)
        return action[start : start + len(copied)] if copied and start >= 0 else action


def _distinct(names: Iterable[str | None]) -> list[str]:
    return [name for name in dict.fromkeys(names) if name]


def _told(spells: Sequence[Spell]) -> str:
    told = [spell.event.told for spell in spells]
    return "you told me that " if all(told) else "counting what you told me, " if any(told) else ""


def _lasting(selection: Selection) -> str:
    """Word an operand as the state that it brings about: "Tom was out"."""
    operand = selection.operand
    words = replace(operand, is_sleep=False).happening
    for step, state in (
        ("left the house", "was out"),
        ("came home", "was at home"),
        ("was opened", "was open"),
    ):
        words = words.replace(step, state)
    return words.replace("was at home or was at home", "was at home").replace("was turned o", "was o")


def _thing_name(thing: str | None, place: str | None) -> str | None:
    return thing and (f"the {thing} in the {place}" if place else f"the {thing}")


def _with_endings(selection: Selection) -> Selection:
    """Add the sensed ends of events, which are signs of life as much as their starts."""
    ends = [
        replace(spell, start=spell.end, aspect=Aspect.END)
        for spell in selection.around
        if spell.event.end is not None and spell.lasts
    ]
    return selection.keeping(sorted([*selection.around, *ends], key=lambda spell: spell.start))
