"""Tidying what a recogniser wrote."""

import logging
import re
import subprocess
from collections.abc import Sequence
from itertools import takewhile

from rapidfuzz import fuzz

log = logging.getLogger(__name__)

_WORD = re.compile(r"[\w']+")
# The wake word cannot come after the question has begun: "did Alex eat" holds no "Alexa".
_OPENER = re.compile(
    r"(did|does|do|has|have|had|is|are|was|were|who|what|when|where|which|how|and)(n't|'s)?", re.IGNORECASE
)
# The word in a person's place: after one of these, and not one that any question might have there.
_SUBJECT = re.compile(
    r"\b(?:did|does|has|had|is|was|with|about)(?:n't)? "
    r"(?=(?!(?:i|you|he|she|it|we|they|me|my|her|his|an?|any|the|there|in|on|at|to|not|no|out)\b)(\w+))",
    re.IGNORECASE,
)
_REPEAT = re.compile(
    r"(sorry )?(please )?((can|could|would) you )?(please )?"
    r"(say (that|it) again|repeat( that| it)?|what did you say|come again|pardon( me)?)( please)?"
)


def strip_wake_word(text: str, wake_word: str) -> str:
    """What follows the wake word, or all of the text if it is not there."""
    wanted = wake_word.replace("_", "")
    words = list(takewhile(lambda word: not _OPENER.fullmatch(word[0]), _WORD.finditer(text)))[:6]
    best, cut = 0.0, 0
    for first in range(len(words)):
        for last in range(first, min(first + 3, len(words))):
            heard = "".join(word[0] for word in words[first : last + 1]).lower()
            score = fuzz.ratio(heard, wanted)
            # Only at the very start may it be misspelt.
            if score > best and score >= (66 if first == 0 else 100):
                best, cut = score, words[last].end()
        if best:
            break
    return text[cut:].lstrip(" ,.!?;:-")


def asks_to_repeat(text: str) -> bool:
    """Whether the whole utterance is "say that again" or the like."""
    return _REPEAT.fullmatch(" ".join(_WORD.findall(text.lower()))) is not None


class NameSpeller:
    """Respells a name that sounds exactly like one of this home's: "Catherine" where Katherine lives.

    A near miss is left alone. Marie is not Mary, and an unknown name is safer than a wrong one.
    """

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._known = {word.lower() for phrase in vocabulary for word in phrase.split()}
        names = sorted({phrase for phrase in vocabulary if phrase.isalpha() and phrase[0].isupper()})
        sounds = _pronounce(names)
        alike = list(sounds.values())
        self._names = {sound: name for name, sound in sounds.items() if alike.count(sound) == 1}

    def __call__(self, text: str) -> str:
        """The text with this home's spellings."""
        if not self._names:
            return text
        places = [found for found in _SUBJECT.finditer(text) if found[1].lower() not in self._known]
        sounds = _pronounce([found[1] for found in places])
        for found in reversed(places):
            if name := self._names.get(sounds.get(found[1], "")):
                text = text[: found.start(1)] + name + text[found.end(1) :]
        return text


def _pronounce(words: list[str]) -> dict[str, str]:
    if not words:
        return {}
    try:
        lines = subprocess.run(
            ["espeak-ng", "-q", "-x", "-v", "en-us"],
            input="".join(f"{word.lower()}.\n" for word in words),
            capture_output=True,
            encoding="utf-8",
            timeout=5,
            check=True,
        ).stdout.splitlines()
        return dict(zip(words, (line.strip() for line in lines if line.strip()), strict=True))
    except (OSError, subprocess.SubprocessError, ValueError) as error:
        log.warning("Names are left as heard, because espeak-ng could not pronounce them: %s", error)
        return {}
