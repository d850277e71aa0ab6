"""How the pieces combine: alone, after "since" or "before", as a range, or as a pair."""

import re
from dataclasses import replace

from assistant.answer.period import Period, merge, moment, whole_log
from assistant.answer.timewords import dates
from assistant.answer.timewords.clauses import between_clocks, bounded_hours, link_name, plain
from assistant.answer.timewords.hours import MORNING, NIGHT, clock_name
from assistant.answer.timewords.pieces import (
    Clock,
    Context,
    Days,
    Instant,
    Part,
    Pick,
    Piece,
    Series,
    UnclearTime,
    Word,
    all_of,
    names_days,
    names_hours,
    one_of,
)

_OPENERS = (Word.FROM, Word.BETWEEN)
_BOUNDS = (Word.BEFORE, Word.AFTER, Word.BY, Word.TO)
_LINKS = (*_OPENERS, *_BOUNDS, Word.SINCE, Word.AND)
# "Since last week" could be heard as since its end.
_NEEDS_A_START = re.compile("today|(this|last) (week|month|year)")


def combine(pieces: list[Piece], context: Context) -> Period:
    """The one period that all the pieces together mean."""
    links, clauses = _split(_join_days(pieces))
    if not clauses[-1] or not all(clauses[1:]):
        raise UnclearTime("a time is missing")
    match links:
        case []:
            return _alone(clauses[0], context)
        case [link]:
            return _linked(link, clauses[0], clauses[1], context)
        case [Word.FROM | Word.BETWEEN | Word.SINCE, Word.TO] | [Word.BETWEEN, Word.AND]:
            return _range(clauses[0], clauses[1], clauses[2], context)
        case [Word.AFTER, Word.BEFORE]:
            return _range(clauses[0], clauses[1], clauses[2], context, clocks_only=True)
    raise UnclearTime("too many times")


def _linked(link: Word, left: list[Piece], right: list[Piece], context: Context) -> Period:
    if link is Word.SINCE:
        return _since(left, right, context)
    if link is Word.FROM and all_of(Clock, right):
        return _bounded(Word.AFTER, left, right, context)
    if link is Word.FROM:  # "the events from yesterday"
        return _alone(left + right, context)
    if link is Word.TO and _starts_a_range(left, right):
        return _range([], left, right, context)
    if link in _BOUNDS:
        return _bounded(link, left, right, context)
    if link is Word.AND and left:
        return _both(left, right, context)
    raise UnclearTime("one side is missing")


def _split(pieces: list[Piece]) -> tuple[list[Word], list[list[Piece]]]:
    """The linking words, and the clauses before, between and after them."""
    links: list[Word] = []
    clauses: list[list[Piece]] = [[]]
    for piece in pieces:
        if isinstance(piece, Word) and piece in _LINKS:
            links.append(piece)
            clauses.append([])
        else:
            clauses[-1].append(piece)
    return links, clauses


def _join_days(pieces: list[Piece]) -> list[Piece]:
    """Make one piece of "from Monday to Wednesday", so that hours can be laid over it."""
    for index in range(len(pieces) - 2):
        first, link, second = pieces[index : index + 3]
        if link in (Word.TO, Word.AND) and isinstance(first, Days | Pick) and isinstance(second, Days | Pick):
            head, tail = pieces[:index], pieces[index + 3 :]
            opener = head.pop() if head and head[-1] in _OPENERS else None
            series = Series(first, second, is_range=link is Word.TO or opener is Word.BETWEEN)
            if not _has_own_hours(series, [] if opener else head, tail):
                return [*head, series, *tail]
    return pieces


def _has_own_hours(series: Series, head: list[Piece], tail: list[Piece]) -> bool:
    """Whether hours belong to one end only, as in "from Monday to Wednesday morning"."""
    if not series.is_range and isinstance(series.first, Pick) and isinstance(series.second, Pick):
        return False
    neighbours = head[-1:] + tail[:1]
    return any(isinstance(p, Clock) or (isinstance(p, Part) and not p.general) for p in neighbours)


def _starts_a_range(first: list[Piece], second: list[Piece]) -> bool:
    """True of "2 to 4 pm", but not of "yesterday until 4 pm"."""
    return bool(all_of(Clock, first)) or (bool(first) and names_days(first) and names_days(second))


def _alone(pieces: list[Piece], context: Context) -> Period:
    content: list[Piece] = [piece for piece in pieces if not isinstance(piece, Word)]
    if instant := one_of(Instant, content):
        return _instant(instant, content, context)
    if not content:
        if Word.AROUND in pieces:
            raise UnclearTime("around when?")
        if Word.EVER in pieces:
            return whole_log(context.now)
        if context.default and context.default.start == 0:
            context = replace(context, default=None)
    return plain(pieces, context)


def _instant(instant: Instant, content: list[Piece], context: Context) -> Period:
    day = dates.one_day(context.date_of(instant.time), context)
    if any(piece not in (instant, day) for piece in content):
        raise UnclearTime(f"{instant.words!r} is a time already")
    if instant.time == context.timestamp:
        return moment(context.now)
    return Period(((instant.time, instant.time),), instant.words, instant.words)


def _single(pieces: list[Piece], context: Context) -> Period:
    """One unbroken stretch or moment, to count from or to. "Since about three" counts from three."""
    content: list[Piece] = [piece for piece in pieces if not isinstance(piece, Word)]
    period = _alone(content, context) if content else None
    if period is None or len(period.spans) > 1 or period.habitual:
        raise UnclearTime("cannot count from that")
    return period


def _since(scope: list[Piece], anchor: list[Piece], context: Context) -> Period:
    several_days = any(len(days.dates) > 1 for days in all_of(Days, anchor))
    if names_hours(scope) or names_days(scope) or (several_days and all_of(Clock, anchor)):
        return _since_within(scope, anchor, context)
    context = replace(context, default=None)
    if not names_days(anchor) and names_hours(anchor):
        start = _latest_hours(anchor, context)
    else:
        start = _single(anchor, context)
    name = dates.bare(start.words)
    words = f"since the start of {name}" if _NEEDS_A_START.fullmatch(name) else f"since {name}"
    return Period(((start.start, max(start.start, context.timestamp)),), words, words, dated=start.dated)


def _since_within(scope: list[Piece], anchor: list[Piece], context: Context) -> Period:
    """What is said first sets the limits: "yesterday since noon" stays inside yesterday."""
    if names_hours(scope) and not names_hours(anchor):  # "at night since Monday"
        return plain(scope, replace(context, default=_since([], anchor, context)))
    if not all_of(Clock, anchor):
        return _inside(_since([], anchor, context), scope, context)
    return bounded_hours(Word.AFTER, scope, anchor, context)


def _latest_hours(anchor: list[Piece], context: Context) -> Period:
    """The latest "10 pm" or "lunchtime" that has begun."""
    time, today = one_of(Clock, anchor), context.today
    if time and not all_of(Part, anchor) and not context.has_come(today, min(time.readings)):
        anchor = [Clock((max(time.readings),))]
    elif time and time.is_midnight:
        return replace(_single(anchor, context), words=clock_name(0))
    period = _single(anchor, context)
    if period.start > context.timestamp:
        period = replace(
            _single([*anchor, dates.one_day(context.days_ago(1), context)], context), dated=False
        )
    return period


def _bounded(link: Word, scope: list[Piece], anchor: list[Piece], context: Context) -> Period:
    """A bound like "before ten" keeps to its day; "before Tuesday" reaches back to the start of the log."""
    part = one_of(Part, anchor)
    opens_the_day = part and part.name in (MORNING.name, NIGHT.name) and names_days(anchor)
    if all_of(Clock, anchor) or (part and not opens_the_day):
        return bounded_hours(link, scope, anchor, context)
    if (part and link is not Word.BEFORE) or link is Word.BY or not names_days(anchor):
        raise UnclearTime("unclear where the period stops")
    if all_of(Pick, anchor):  # "before Wednesday this week" and "last week before Wednesday"
        scope = [*scope, *(days for days in all_of(Days, anchor) if len(days.dates) > 1)]
        anchor = [*anchor, *all_of(Days, scope)]
    edge = _single(anchor, replace(context, default=None))
    if edge.start > context.timestamp and not scope:
        raise UnclearTime("that is still to come")
    if link is Word.AFTER:
        span = (edge.end, max(edge.end, context.timestamp))
    else:
        span = (0.0, edge.start if link is Word.BEFORE else edge.end)
    words = f"{link_name(link)} {dates.bare(edge.words)}"
    return _inside(Period((span,), words, words), scope, context)


def _inside(period: Period, scope: list[Piece], context: Context) -> Period:
    scope = [piece for piece in scope if piece not in (Word.EVER, Word.SO_FAR)]
    if not scope:
        return period
    if len(all_of(Days, scope)) < len(scope):
        raise UnclearTime("unclear which days are meant")
    outer = plain(scope, context)
    start, end = max(period.start, outer.start), min(period.end, outer.end)
    if start >= end:
        raise UnclearTime(f"no time {outer.words} lies {period.words}")
    return replace(period, spans=((start, end),), words=f"{outer.words} {period.words}")


def _pair(first: list[Piece], second: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """In "yesterday morning and afternoon" the day belongs to both sides."""
    if names_days(first) == names_days(second) or all_of(Instant, first + second):
        return first, second
    if not (names_hours(first) and names_hours(second)):
        raise UnclearTime("a day cannot be paired with an hour")
    days: list[Piece] = [piece for piece in first + second if isinstance(piece, Days | Pick | Series)]
    return (first, second + days) if names_days(first) else (first + days, second)


def _range(
    scope: list[Piece],
    first: list[Piece],
    second: list[Piece],
    context: Context,
    *,
    clocks_only: bool = False,
) -> Period:
    if all_of(Clock, first) and all_of(Clock, second) and not (names_days(first) and names_days(second)):
        return between_clocks(scope, first, second, context)
    if clocks_only or names_hours(scope):
        raise UnclearTime("unclear range")
    first, second = _pair(scope + first, scope + second)
    one, other = _single(first, context), _single(second, context)
    if one.start >= other.end or one.start > other.start:
        raise UnclearTime("the range does not run forwards")
    words = f"from {dates.bare(one.words)} to {dates.bare(other.words)}"
    return Period(((one.start, other.end),), words, words, dated=one.dated)


def _both(first: list[Piece], second: list[Piece], context: Context) -> Period:
    if all_of(Clock, first + second):
        raise UnclearTime("two times of day, but not a range")
    one, other = (_alone(side, context) for side in _pair(first, second))
    if max(one.start, other.start) > context.timestamp or one.habitual != other.habitual:
        raise UnclearTime("the two periods do not go together")
    return replace(
        one,
        spans=merge(one.spans + other.spans),
        words=f"{one.words} and {other.words}",
        label=f"{one.label} and {other.label}",
        night=one.night and other.night,
    )
