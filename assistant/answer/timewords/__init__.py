"""Turn the time words of a question into a period. Every word is accounted for, or none is trusted.

`spelling` tidies the words, `lexicon` cuts them into `pieces`, and `grammar` combines those, asking `days`
which days are meant, `hours` which hours, and `windows` to lay the one over the other.
"""

from dataclasses import replace
from datetime import datetime

from assistant.answer.period import Period
from assistant.answer.timewords.grammar import combine
from assistant.answer.timewords.lexicon import cut_into_pieces
from assistant.answer.timewords.pieces import Context, UnclearTime
from assistant.answer.timewords.spelling import mend_typos, tidy

__all__ = ["UnclearTime", "parse_period"]


def parse_period(words: str, now: datetime, default: Period | None = None) -> Period:
    """The period that the words mean at `now`. `default` gives the days when they name none (else today).

    Raises UnclearTime for words that are unknown, contradict each other or lie wholly in the future.
    """
    context = Context(now, default)
    try:
        pieces = cut_into_pieces(tidy(words), context)
    except UnclearTime:
        pieces = cut_into_pieces(tidy(mend_typos(words)), context)
    period = combine(pieces, context)
    begun = tuple(span for span in period.spans if span[0] <= context.timestamp)
    if not begun:
        raise UnclearTime(f"{words!r} is still to come")
    return replace(period, spans=begun)
