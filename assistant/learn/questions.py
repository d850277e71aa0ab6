"""Filling templates with a house's people, activities and places, and keeping the truth of each word."""

import re
from dataclasses import dataclass, field
from random import Random

from assistant.answer.program import Aspect, Reading, Tag
from assistant.answer.words import split_words
from assistant.learn.concepts import Concept
from assistant.learn.english import TENSES, invent_word, pick_options, read_data
from assistant.learn.household import Resident
from assistant.learn.lexicon import Sense
from assistant.learn.phrases import Phrase, Phraser
from assistant.learn.templates import PART, Template

_FIRST_PERSON = {"is": "am", "has": "have", "does": "do", "hasn't": "haven't", "doesn't": "don't"}
_ACTIVITY_SLOT = re.compile(r"\{(do|did|done|doing)\}")
_AS_A_LABEL = read_data("patterns")["padding"]["labels"]
# People slip into the present tense for these, and still mean what happened.
_TENSELESS = {"any", "amount"}
_ONE_OPERAND = {"did", "count", "how_long", "when", "when_last", "when_first", "who_did", "days", "day_most"}
_TIMED = _ONE_OPERAND | {
    "what_after",
    "what_before",
    "where_did",
    "who_with",
    "places",
    "which_longer",
    "over",
}


@dataclass
class Question:
    """A question with its true reading."""

    template: Template
    words: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    named: list[bool] = field(default_factory=list)
    senses: dict[Tag, list[tuple[Sense, ...] | None]] = field(default_factory=dict)
    """What each piece of a slot means; None where the template wrote the words out."""

    @property
    def reading(self) -> Reading:
        """The reading that the network should give."""
        return Reading(self.template.program, tuple(self.words), tuple(self.tags))

    def add(self, text: str, tag: Tag = Tag.NONE, *, named: bool = False) -> None:
        """Append words."""
        for word in split_words(text):
            self.words.append(word)
            self.tags.append(tag)
            self.named.append(named)


def time_words(kind: str, rng: Random) -> str:
    """Draw from one of the lists in times.toml."""
    times = read_data("times")
    text: str = rng.choice(times[kind])
    while "{" in text:
        text = re.sub(r"\{(\w+)\}", lambda slot: rng.choice(times["slots"][slot[1]]), pick_options(text, rng))
    return pick_options(text, rng)


class _Filler:
    def __init__(self, template: Template, phraser: Phraser) -> None:
        self.phraser, self.rng = phraser, phraser.rng
        self.question = Question(template)
        self.program = template.program
        self.text = self._vary(pick_options(template.text, self.rng))
        residents = phraser.house.residents
        self.person = self.rng.choice(residents)
        self.other = self.rng.choice([r for r in residents if r is not self.person] or residents)
        ways = {"name": 30, "alias": 22, "pronoun": 16, "i": 27, "anyone": 3, "stranger": 2}
        if re.search(r"'s \{who\}|\[who2?:(i|me|my)\]", self.text):
            del ways["i"]
        self.way = self.rng.choices(list(ways), list(ways.values()))[0]
        self.concepts: dict[str, Concept] = {}

    def _vary(self, text: str) -> str:
        form, chance = self.question.template.form, self.rng.random()
        if form in _TIMED and not re.search(r"when[:}]|\{days|\{at", text) and self.rng.random() < 0.2:
            text += " {when}"
        if form in _ONE_OPERAND and "place" not in text and "where:" not in text and chance < 0.16:
            joint = "and" if form in {"how_long", "count"} and self.rng.random() < 0.5 else "or"
            extra = " in {place}" if chance < 0.07 else " with {company}"
            text = _ACTIVITY_SLOT.sub(
                rf"\g<0>{extra}" if chance < 0.11 else rf"\g<0> [or:{joint}] \g<0>", text, 1
            )
        if form in {"activities", "activity_most"} and chance < 0.15 and "place" not in text:
            text = text.replace("{when}", "in {place} {when}")
        if (
            self.program.measure in {"any", "amount"}
            and self.program.pick != "now"
            and self.rng.random() < 0.06
        ):
            text = re.sub(r"^(did|was|has) \{who\} (?!.*ever)", r"\g<0>ever ", text)
        if self.program.pick != "now" and self.program.measure in _TENSELESS and self.rng.random() < 0.04:
            text = text.replace("did {who} ", "does {who} ", 1)
        if self.rng.random() < 0.03:
            text = re.sub(
                r"\{do(2?)\}",
                lambda slot: pick_options(self.rng.choice(_AS_A_LABEL), self.rng).replace(
                    "#", f"{{doing{slot[1]}}}"
                ),
                text,
            )
        if self.rng.random() < 0.07 and "when2" not in text:
            text = re.sub(r"(.*) (\{when\}|\{days\}|\{at\})$", r"\2 \1", text)
        return text

    def fill(self) -> Question:
        for part in PART.finditer(self.text):
            if part["slot"]:
                self._slot(part["slot"], part["side"])
            elif part["words"] is not None:
                self._written(part["mark"] or "", part["words"])
            else:
                self.question.add(part[0])
        words = self.question.words
        for index, word in enumerate(words):
            unmarked_ever = word == "ever" and self.question.tags[index] is Tag.NONE
            if unmarked_ever and self.program.measure in {"any", "amount", "count", "duration"}:
                self.question.tags[index] = Tag.WHEN
            if word == "i" and self.question.tags[index] is not Tag.NONE:
                near = [
                    n for n in (index - 1, index + 1) if 0 <= n < len(words) and words[n] in _FIRST_PERSON
                ]
                for n in near[:1]:
                    words[n] = _FIRST_PERSON[words[n]]
        return self.question

    def _written(self, mark: str, words: str) -> None:
        side = "2" if mark.endswith("2") else ""
        name = mark.removesuffix("2") or "what"
        if name == "or":
            self.concepts.clear()
        if name == "who" and words not in {"i", "me", "my", "we", "her", "his", "him", "she", "he"}:
            self._who("whose" if words.endswith("'s") else "who", side, may_be_i=False)
        elif name in {"what", "where"}:
            self._refer(words, None, Tag[f"{name}{side}".upper()])
        else:
            self.question.add(words, Tag[f"{name}{side}".upper()], named=name == "with" and " " not in words)

    def _slot(self, slot: str, side: str) -> None:
        if slot in {"who", "whom", "whose"}:
            self._who(slot, side)
        elif slot == "company":
            self._mention(
                self.other, self.rng.choice(("name", "name", "alias", "stranger")), "whom", Tag.WITH
            )
        elif slot in {"when", "days", "at"}:
            self._when(slot, side)
        elif slot in {"amount", "length", "times"}:
            timed = slot == "length" or (slot == "amount" and self.rng.random() < 0.55)
            self.question.add(time_words("lengths" if timed else "times", self.rng), Tag.AMOUNT)
        elif slot == "place":
            self._refer(*self.phraser.name(self._concept("place", side)), Tag[f"WHERE{side}"])
        elif slot == "item":
            self._item(side)
        elif slot in {"thing", "verb", "verbed", "position"}:
            self._thing(slot, side)
        else:
            self._activity(slot, side)

    def _concept(self, kind: str, side: str) -> Concept:
        if kind + side not in self.concepts:
            self.concepts[kind + side] = self.phraser.choose(kind or None)
        return self.concepts[kind + side]

    def _activity(self, slot: str, side: str) -> None:
        plain_activity = slot.startswith(("tak", "took")) or re.search("place|company|where:", self.text)
        needs_state = slot == "state" and self.rng.random() < 0.5
        kind = "activity" if plain_activity else self.rng.choice(("presence", "place")) if needs_state else ""
        concept = self._concept(kind, side)
        lasting = self.program.measure == "duration" or "[" in self.text or self.rng.random() < 0.3
        slot = "do" if slot == "does" and self.way == "i" else slot
        text, senses = self.phraser.word(concept, slot, lasting=lasting and concept.key != "out")
        text = self._own(text)
        if concept.kind == "place" and senses[0].aspect is not Aspect.END and slot in {*TENSES, "state"}:
            name = max((name for name in concept.names if text.endswith(name)), key=len)
            lead = text.removesuffix(name).removesuffix("the ")
            self.question.add(lead)
            self._refer(text.removeprefix(lead), (Sense(concept.key),), Tag[f"WHERE{side}"])
        else:
            self._refer(text, senses, Tag[f"WHAT{side}"])

    def _thing(self, slot: str, side: str) -> None:
        concept = self._concept("thing", side)
        tag = Tag[f"WHAT{side}"]
        if slot != "thing":
            text, senses = self.phraser.deed(concept, slot)
            self._refer(text, senses if f"{{thing{side}}}" in self.text else None, tag)
        elif re.search(rf"\{{(verb|verbed|position){side}\}}", self.text):
            self.question.add(self.phraser.name(concept).text, tag)
        else:
            self._refer(*self.phraser.name(concept), tag)

    def _item(self, side: str) -> None:
        text, senses = self.phraser.name(self._concept("item" if self.rng.random() < 0.85 else "thing", side))
        if self.rng.random() < 0.65:
            text = text.removeprefix("the ")
            if "who" in self.text:
                text = f"{self._own('{their}')} {text}"
            else:
                self._who("whose", "")
        self._refer(text, senses, Tag[f"WHAT{side}"])

    def _refer(self, text: str, senses: tuple[Sense, ...] | None, tag: Tag) -> None:
        self.question.add(text, tag)
        self.question.senses.setdefault(tag, []).append(senses)

    def _own(self, text: str) -> str:
        if self.way == "i":
            return text.replace("{their}", "my").replace("{self}", "myself")
        return self.person.own(text)

    def _when(self, slot: str, side: str) -> None:
        needed = side or slot == "at" or "when2" in self.text or self.program.measure == "same"
        habit = self.program.reduce == "usual"
        if not needed and self.rng.random() < (0.6 if habit else 0.3):
            return
        weights = {
            "when": {
                "everyday": 65,
                "when": 32,
                "unclear": 2,
                "usual": 15 * bool(side and "than {when2}" in self.text),
            },
            "days": {"everyday_days": 60, "days": 35, "everyday": 30 * habit},
            "at": {"at": 1},
        }[slot]
        kind = self.rng.choices(list(weights), list(weights.values()))[0]
        self.question.add(time_words(kind, self.rng), Tag[f"WHEN{side}"])

    def _who(self, case: str, side: str, *, may_be_i: bool = True) -> None:
        tag = Tag[f"WHO{side}"]
        way = self.way if may_be_i or self.way != "i" else "name"
        same = not side or (self.program.relation != "none" and self.rng.random() < 0.7)
        if not same:
            self._mention(self.other, self.rng.choice(("name", "name", "alias")), case, tag)
            return
        mentioned = {Tag.WHO, Tag.WHO2} & set(self.question.tags)
        self._mention(self.person, "pronoun" if mentioned and way != "i" else way, case, tag)

    def _mention(self, person: Resident, way: str, case: str, tag: Tag) -> None:
        form = ("who", "whom", "whose").index(case)
        owning = "'s" * (case == "whose")
        if way in {"i", "pronoun"}:
            third = ("she", "her", "her") if person.woman else ("he", "him", "his")
            self.question.add((("i", "me", "my") if way == "i" else third)[form], tag)
        elif way == "anyone":
            self.question.add(self.rng.choice(("anyone", "anybody", "someone", "somebody")) + owning, tag)
        elif way == "stranger":
            people = read_data("people")
            pool = people[self.rng.choice(("strangers", "women", "men", "women_aliases", "men_aliases"))]
            self.question.add(self.rng.choice((self.rng.choice(pool), invent_word(self.rng))) + owning, tag)
        elif way == "alias" and person.aliases:
            self.question.add(self.rng.choice(("", "", "", "", "my", "my", "our")), tag)
            self.question.add(self.rng.choice(person.aliases) + owning, tag, named=True)
        else:
            self.question.add(person.name + owning, tag, named=True)


def make_question(template: Template, phraser: Phraser) -> Question:
    """Fill one template for the phraser's house."""
    return _Filler(template, phraser).fill()


def meanings(question: Question) -> list[Phrase] | None:
    """Give what each copied phrase means, or None where the template's own words leave that unknown."""
    slots = question.reading.slots()
    found = []
    for tag, senses in question.senses.items():
        if len(senses) != len(slots[tag]) or None in senses:
            return None
        found += [Phrase(text, meant or ()) for text, meant in zip(slots[tag], senses, strict=True)]
    return found if all(tag in question.senses for tag in slots.keys() & {Tag.WHAT, Tag.WHAT2}) else None
