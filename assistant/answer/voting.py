"""Deciding whether the network's readings of a question agree well enough to answer."""

from collections.abc import Callable, Sequence

from assistant.answer.program import Reading, Tag

REFUSED = "refused"
# Both were chosen on the writer and the activities that are kept out of training.
MAJORITY = 0.5
AGREEMENT = 0.8
# What a reading's dissent is worth when it differs only by leaving words out.
_CARELESS = 0.3


def elect(readings: Sequence[tuple[Reading, float]], verdict: Callable[[Reading], str]) -> Reading | None:
    """Give the likeliest reading if most of the belief leads to its verdict."""
    if not readings:
        return None
    best, support = readings[0]
    wanted = verdict(best)
    if wanted == REFUSED:
        return best
    excused = 0.0
    for reading, share in readings[1:]:
        if support >= MAJORITY and support + excused >= AGREEMENT:
            break
        if verdict(reading) == wanted:
            support += share
        elif _leaves_words_out(reading, best):
            excused += (1 - _CARELESS) * share
    return best if support >= MAJORITY and support + excused >= AGREEMENT else None


def _leaves_words_out(reading: Reading, fuller: Reading) -> bool:
    pairs = zip(reading.tags, fuller.tags, strict=True)
    return reading.program == fuller.program and all(tag in {Tag.NONE, full} for tag, full in pairs)
