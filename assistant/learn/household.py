"""Generated houses: who lives there, the rooms, what is done in them, and how the log words it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random
from zoneinfo import ZoneInfo

from assistant.answer.home import Home
from assistant.learn.concepts import OPPOSITES, Concept, plain, with_article
from assistant.learn.english import inflect, invent_word, read_data
from assistant.learn.lexicon import Lexicon
from assistant.log import sentence

_SIZES = {"one person": (1, 1), "couple": (2, 2), "family": (3, 5), "shared flat": (2, 4)}
_ZONES = ("Europe/Amsterdam", "Europe/London", "America/Chicago", "Asia/Kolkata", "Australia/Sydney")
_USUAL_ROOMS = ("kitchen", "living_room", "bedroom", "bathroom", "hall")


@dataclass(frozen=True)
class Resident:
    """Someone who lives in the house."""

    name: str
    woman: bool
    aliases: tuple[str, ...] = ()

    def own(self, phrase: str) -> str:
        """Fill in "her" or "his"."""
        their, self_ = ("her", "herself") if self.woman else ("his", "himself")
        return phrase.replace("{their}", their).replace("{self}", self_)


@dataclass(frozen=True)
class Habit:
    """A concept as this house logs it."""

    concept: Concept
    wording: str
    """A base verb phrase, with its object in angle brackets."""
    room: str | None = None
    thing: str | None = None
    """Set when a sensor logs it, with no one's name; the wording is then only the verb."""

    def text(self, resident: Resident, companions: tuple[str, ...] = ()) -> str:
        """Word one occurrence."""
        if self.thing:
            return sentence.happened(self.thing, inflect(self.wording, "done"), self.room)
        past = inflect(resident.own(plain(self.wording)), "did")
        return sentence.acted(resident.name, past, self.room, companions)

    def object_words(self, resident: Resident) -> str:
        """Give what was eaten, watched or played, if anything."""
        marked = re.search(r"<(.*)>", self.wording)
        return resident.own(marked[1]) if marked else ""


@dataclass
class Household:
    """A house and everything that it can log."""

    residents: list[Resident]
    zone: ZoneInfo
    rooms: dict[str, Concept] = field(default_factory=dict)
    habits: list[Habit] = field(default_factory=list)
    strangers: list[Concept] = field(default_factory=list)
    """Invented look-alikes that this house does not have."""

    @property
    def home(self) -> Home:
        """The house's configuration."""
        return Home(self.zone, self.residents[0].name, {r.name: r.aliases for r in self.residents})

    def of_kind(self, kind: str) -> list[Habit]:
        """List the habits of one kind of concept."""
        return [habit for habit in self.habits if habit.concept.kind == kind]

    def repertoire(self, resident: Resident) -> Iterator[tuple[str, Habit]]:
        """Give each topic that the log can hold about a resident, with the truth behind it."""
        for name, room in self.rooms.items():
            yield sentence.parse(sentence.moved(resident.name, name)).topic, Habit(room, "")
        for habit in self.habits:
            for room_name in self.rooms if habit.concept.kind == "item" else [habit.room]:
                yield sentence.parse(replace(habit, room=room_name).text(resident)).topic, habit


def generate_household(lexicon: Lexicon, rng: Random) -> Household:
    """Make a house. Most have invented names, rooms, things and activities among the real ones."""
    invented = rng.choice((0, 1, 2, 4, 6)) + 2 * (lexicon.split == "new")
    house = Household(_residents(lexicon, rng), ZoneInfo(rng.choice(_ZONES)))
    chosen = {kind: _choose(lexicon, kind, rng) for kind in ("place", "activity", "thing", "item")}
    for kind, found in chosen.items():
        for _ in range(invented if kind == "activity" else (invented + 1) // 2):
            for concept in lexicon.invent(kind, rng):
                (found if rng.random() < 0.7 or kind == "thing" else house.strangers).append(concept)
    usual = [lexicon.concepts[key] for room in _USUAL_ROOMS if (key := f"at:{room}") in lexicon.concepts]
    for place in dict.fromkeys(usual + chosen["place"]):
        name = _usually_first(place.names, rng)
        if place.entry.get("away"):
            house.habits.append(Habit(place, f"be at {with_article(place, name)}"))
        else:
            house.rooms[name] = place
    house.rooms = house.rooms or {room.names[0]: room for room in lexicon.invent("place", rng)}
    _add_presence(house, lexicon, rng)
    placed = rng.choice((0, 0.8, 1, 1))
    for concept in chosen["activity"]:
        room = _room_for(concept, house, rng) if rng.random() < placed else None
        house.habits.append(Habit(concept, _usually_first(concept.logs, rng), room))
    _add_things(house, chosen["thing"], rng)
    for concept in chosen["item"]:
        name = _usually_first(concept.names, rng)
        wordings = [log for log in concept.logs if log.endswith(f" {name}")]
        house.habits += [Habit(concept, wording) for wording in rng.sample(wordings, 2)]
    return house


def _residents(lexicon: Lexicon, rng: Random) -> list[Resident]:
    residents: dict[str, Resident] = {}
    taken: set[str] = set()
    for _ in range(rng.randint(*rng.choice(list(_SIZES.values())))):
        sex = rng.choice(("women", "men"))
        name = invent_word(rng).title() if rng.random() < 0.5 else rng.choice(lexicon.names[sex])
        aliases = [a for a in rng.sample(read_data("people")[f"{sex}_aliases"], 2) if a not in taken]
        taken.update(aliases)
        residents[name] = Resident(name, sex == "women", tuple(aliases))
    return list(residents.values())


def _choose(lexicon: Lexicon, kind: str, rng: Random) -> list[Concept]:
    pool = [concept for concept in lexicon.by_kind[kind] if concept.logs or kind == "place"]
    common = [concept for concept in pool if concept.entry.get("common")]
    most_common, most_rare = {"activity": (28, 12), "place": (0, 5), "thing": (4, 3), "item": (0, 1)}[kind]
    chosen = rng.sample(common, min(len(common), rng.randint(most_common // 4, most_common)))
    chosen += [concept for concept in pool if concept.entry.get("vital") and rng.random() < 0.5]
    chosen += rng.sample(pool, min(len(pool), rng.randint(most_rare // 3, most_rare)))
    alike = [key for concept in chosen for key in sorted(concept.near | concept.unsure) if rng.random() < 0.1]
    chosen += [lexicon.concepts[key] for key in alike if lexicon.concepts.get(key) in pool]
    if kind == "thing":  # a sensor that logs opening also logs closing
        pairs = {
            (deed, c.key.partition(":")[2])
            for c in chosen
            for pair in OPPOSITES.items()
            if c.deed in pair
            for deed in pair
        }
        chosen += [lexicon.concepts[f"{deed}:{name}"] for deed, name in sorted(pairs)]
    return list(dict.fromkeys(chosen))


def _add_presence(house: Household, lexicon: Lexicon, rng: Random) -> None:
    out, home, outside, indoors = (lexicon.concepts[key] for key in ("out", "home", "outside", "indoors"))
    house.habits += [Habit(out, "leave the house"), Habit(home, "come home"), Habit(home, "be at home")]
    if rng.random() < 0.4:
        house.habits += [Habit(concept, rng.choice(concept.logs)) for concept in (outside, indoors)]
    if rng.random() < 0.1:
        house.habits.append(Habit(out, "be out"))


def _add_things(house: Household, deeds: list[Concept], rng: Random) -> None:
    fitted: dict[str, tuple[str, str | None, bool, int]] = {}
    for concept in deeds:
        fitting = (
            _usually_first(concept.names, rng),
            _room_for(concept, house, rng),
            rng.random() < 0.8,
            rng.randrange(6),
        )
        name, room, sensed, style = fitted.setdefault(concept.names[0], fitting)
        if concept.logs:
            verb = concept.logs[style % len(concept.logs)]
            habit = (
                Habit(concept, verb, room, name) if sensed else Habit(concept, f"{verb} <the {name}>", room)
            )
            house.habits.append(habit)


def _room_for(concept: Concept, house: Household, rng: Random) -> str | None:
    wanted = concept.entry.get("rooms", ())
    fitting = [name for name, room in house.rooms.items() if room.key.removeprefix("at:") in wanted]
    if "out" in wanted or (not wanted and rng.random() < 0.7):
        return None
    return rng.choice(fitting if fitting and rng.random() < 0.9 else list(house.rooms))


def _usually_first(options: list[str], rng: Random) -> str:
    return options[0] if rng.random() < 0.35 else rng.choice(options)
