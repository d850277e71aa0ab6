"""All the concepts, split into those that are trained on and those kept for testing."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from random import Random
from typing import NamedTuple

from assistant.answer.program import Aspect
from assistant.learn import concepts
from assistant.learn.concepts import Concept
from assistant.learn.english import invent_word, read_data

_DETERMINERS = {"the", "a", "an", "some", "any", "{their}", "her", "his", "my", "their"}
_HELD_OUT_ONE_IN = 6


class Sense(NamedTuple):
    """One meaning of a phrase."""

    key: str
    aspect: Aspect = Aspect.DURING


def gist(phrase: str) -> str:
    """Drop the determiners, which do not change what a phrase means."""
    return " ".join(word for word in concepts.plain(phrase).lower().split() if word not in _DETERMINERS)


def true_aspect(senses: Iterable[Sense], logged: Concept) -> Aspect | None:
    """Give the part of a logged concept's events that a phrase means, or None if it means other events."""
    for key, aspect in senses:
        if key in logged.implies:
            return aspect
        if key in logged.reverses:
            return Aspect.START if aspect is Aspect.END else Aspect.END
    return None


def is_held_out(name: str) -> bool:
    """Choose the names kept out of training, by a hash so that additions do not reshuffle them."""
    return zlib.crc32(name.encode()) % _HELD_OUT_ONE_IN == 0


@cache
def all_concepts() -> dict[str, Concept]:
    """Load every concept of the data files."""
    activities = {key: entry for key, entry in read_data("activities").items() if key != "_verbs"}
    loaded = [
        *(concepts.activity(*row) for row in activities.items()),
        *(concepts.place(*row) for row in read_data("places").items()),
        *(concepts.item(*row) for row in read_data("items").items()),
        *(deed for row in read_data("things").items() for deed in concepts.thing(*row)),
        *concepts.presences(),
    ]
    by_key = {concept.key: concept for concept in loaded}
    for _ in range(4):  # deeper than any chain of `is`
        for concept in loaded:
            for key in [key for key in concept.implies if key in by_key and concept.kind == "activity"]:
                concept.implies |= by_key[key].implies
    for concept in loaded:
        for key in concept.unsure & by_key.keys():
            by_key[key].unsure.add(concept.key)
    return by_key


class Lexicon:
    """The concepts and names of one split: "trained", "new" (never trained on) or "all"."""

    def __init__(self, split: str) -> None:
        everything = all_concepts()
        held_out = set(read_data("held-out")["keys"])
        self.split = split
        self.concepts = {
            key: concept
            for key, concept in everything.items()
            if split == "all"
            or concept.kind == "presence"
            or (key.split(":")[-1] in held_out) == (split == "new")
        }
        self.by_kind: dict[str, list[Concept]] = defaultdict(list)
        self.narrower: dict[str, set[str]] = defaultdict(set)
        self._senses: dict[str, list[Sense]] = defaultdict(list)
        for concept in self.concepts.values():
            self.by_kind[concept.kind].append(concept)
            for key in concept.implies - {concept.key}:
                self.narrower[key].add(concept.key)
        for concept in everything.values():
            nouns = map(concepts.Wording, [*concept.nouns, *concept.plurals])
            for text, aspect in [*concept.verbs, *concept.states, *nouns]:
                self._senses[gist(text)].append(Sense(concept.key, aspect))
        people = read_data("people")
        self.names = {
            sex: [name for name in people[sex] if split == "all" or is_held_out(name) == (split == "new")]
            for sex in ("women", "men")
        }
        self._objects = [name for item in self.by_kind["item"] for name in item.names]

    def senses(self, phrase: str, meant: Sense | None = None) -> tuple[Sense, ...]:
        """Give all that a base phrase can mean, the intended sense first."""
        return tuple(dict.fromkeys([*([meant] if meant else []), *self._senses.get(gist(phrase), ())]))

    def invent(self, kind: str, rng: Random) -> list[Concept]:
        """Make up look-alike concepts, so that the network has to compare words rather than recall them."""
        word, other = invent_word(rng), invent_word(rng)
        if kind == "activity":
            verbs = [
                rng.choice(read_data("patterns")["invented"]["verbs"])
                if rng.random() < 0.6
                else invent_word(rng)
                for _ in range(2)
            ]
            things = [rng.choice(self._objects) if rng.random() < 0.3 else name for name in (word, other)]
            pairs = [(verbs[0], things[0]), (verbs[0], things[1]), (verbs[1], things[0]), (other, "")]
            made = [self._invent_activity(verb, name, rng) for verb, name in dict.fromkeys(pairs)]
        else:
            head = rng.choice({"place": ("", " room"), "thing": ("", " box", " door"), "item": ("",)}[kind])
            made = [concept for name in (word, other) for concept in _invent_named(kind, name + head, rng)]
        for concept in made:
            concept.near |= {alike.key for alike in made}
        return made

    def _invent_activity(self, verb: str, name: str, rng: Random) -> Concept:
        article = rng.choice(("the ", "the ", "a ", "{their} ", ""))
        entry = {
            "need": rng.choice(("fun", "chore", "work", "hunger", "hygiene", "company")),
            "minutes": rng.choice((2, 10, 30, 60)),
            "rooms": ["kitchen"] * rng.randrange(2),
            "together": rng.random() < 0.3,
            "log": [f"{verb} <{article}{name}>" if name else verb],
        }
        concept = concepts.activity(f"{verb} {name}", entry)
        concept.implies.add(f"verb:{verb}")
        broader = [all_concepts()[sense.key] for sense in self.senses(verb)]
        if verb in {"eat", "drink", "play", "read", "cook", "clean", "bake"}:
            concept.implies |= {key for known in broader for key in known.implies}
        concept.unsure = {known.key for known in broader} | {"chores", f"item:{name}"}
        concept.unsure |= {sense.key for sense in self.senses(name)}
        return concept


def _invent_named(kind: str, name: str, rng: Random) -> list[Concept]:
    if kind == "thing":
        broader = ["door"] if name.endswith(" door") else []
        works = ["open" if " " in name else rng.choice(("open", "switch", "use", "press"))]
        return concepts.thing(name, {"names": [name], "works": works, "rooms": ["kitchen"], "is": broader})
    return [(concepts.place if kind == "place" else concepts.item)(name, {"names": [name]})]
