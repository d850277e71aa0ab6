"""Inflecting verb phrases, expanding options and inventing words."""

import itertools
import re
import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

DATA = Path(__file__).parent / "data"
TENSES = ("do", "does", "did", "done", "doing")

_OPTIONS = re.compile(r"\(([^()]*)\)")


@cache
def read_data(name: str) -> dict[str, Any]:
    """Load one of the TOML data files."""
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


def inflect(phrase: str, tense: str) -> str:
    """Put a phrase's first word, a base verb, into one of the `TENSES`."""
    verb, space, rest = phrase.partition(" ")
    return _forms(verb)[TENSES.index(tense)] + space + rest


def _forms(verb: str) -> tuple[str, ...]:
    ends_in_y = re.search(r"[^aeiou]y$", verb)
    stem = f"{verb[:-1]}i" if ends_in_y else verb
    present = stem + ("es" if ends_in_y or re.search(r"(s|sh|ch|x|z|o)$", verb) else "s")
    past = stem.removesuffix("e") + "ed"
    regular = (past, past, (verb if verb.endswith("ee") else verb.removesuffix("e")) + "ing")
    return (
        verb,
        {"be": "is", "have": "has"}.get(verb, present),
        *read_data("activities")["_verbs"].get(verb, regular),
    )


def pick_options(template: str, rng: Random) -> str:
    """Replace each `(a|b)` with one of its options."""
    return _OPTIONS.sub(lambda group: rng.choice(group[1].split("|")), template)


def all_options(template: str) -> list[str]:
    """Give every text that a template with `(a|b)` stands for."""
    parts = [part.split("|") if n % 2 else [part] for n, part in enumerate(_OPTIONS.split(template))]
    return ["".join(choice) for choice in itertools.product(*parts)]


def invent_word(rng: Random) -> str:
    """Make up a word that can be pronounced."""
    sounds = read_data("patterns")["invented"]
    syllables: list[str] = [
        rng.choice(sounds["onsets"]) + rng.choice(sounds["vowels"]) for _ in range(rng.choice((1, 2, 2, 3)))
    ]
    return "".join(syllables) + (
        rng.choice(sounds["codas"]) if len(syllables) == 1 or rng.random() < 0.6 else ""
    )


def mistype(word: str, rng: Random) -> str:
    """Drop, double, swap or replace one letter of a longer word."""
    if len(word) < 5 or not word.isalpha():
        return word.replace("'", "")
    at = rng.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    slips = (tail, letter * 2 + tail, tail[0] + letter + tail[1:], rng.choice("aeioustnr") + tail)
    return head + rng.choice(slips)
