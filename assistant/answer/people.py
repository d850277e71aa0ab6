"""Resolving the words that the network copied as "who"."""

from collections.abc import Sequence

from assistant.answer.catalogue import Catalogue
from assistant.answer.home import Home
from assistant.answer.reply import AskBack, Refusal, not_understood
from assistant.answer.wording import listing
from assistant.answer.words import split_words

People = frozenset[str]
ANYONE: People = frozenset()

_ME = {"i", "me", "my", "myself", "mine", "i've", "i'm", "i'd", "ive", "im"}
_THIRD = {"she", "her", "herself", "he", "him", "his", "himself", "she'd", "he'd", "shes", "hes"}
_ANYONE = {"anyone", "anybody", "someone", "somebody", "we", "us", "our", "we've", "people", "any", "one"}
_BEFORE_A_NAME = {"my", "our", "the", "your", "dear", "old", "little"}


class Names:
    """This home's names and aliases, as the words that a question would hold."""

    def __init__(self, home: Home, catalogue: Catalogue) -> None:
        self._home, self._residents = home, catalogue.residents
        self._owners: dict[tuple[str, ...], set[str]] = {}
        for person in catalogue.people:
            words = split_words(person)
            for name in (words, words[:1], *map(split_words, home.people.get(person, ()))):
                bare = name[1:] if len(name) > 1 and name[0] in _BEFORE_A_NAME else name
                self._owners.setdefault(tuple(bare), set()).add(person)
        self._owners.pop((), None)
        self._longest = max(map(len, self._owners), default=0)

    def mark(self, words: Sequence[str]) -> list[bool]:
        """Tell which words belong to a name."""
        marks = [False] * len(words)
        for start in range(len(words)):
            length = len(self._name_at(words, start))
            marks[start : start + length] = [True] * length
        return marks

    def resolve(self, alternatives: Sequence[str], meant_before: People = ANYONE) -> People:
        """Give the people meant; `meant_before` is whom "she" or "he" would refer to."""
        found = [self._resolve(phrase.split(), meant_before) for phrase in alternatives]
        return ANYONE.union(*found) if all(found) else ANYONE

    def is_pronoun(self, alternatives: Sequence[str]) -> bool:
        """Tell whether the words only refer back to someone."""
        return all(word.removesuffix("'s") in _THIRD for phrase in alternatives for word in phrase.split())

    def _resolve(self, words: list[str], meant_before: People) -> People:
        named: set[str] = set()
        others: set[str] = set()
        position = 0
        while position < len(words):
            if name := self._name_at(words, position):
                named.add(self._one_of(sorted(self._owners[name]), "do you mean"))
            else:
                others.add(words[position].removesuffix("'s"))
            position += len(name) or 1
        if others - _ME - _THIRD - _ANYONE - _BEFORE_A_NAME:
            raise Refusal("unwatched", f'I know no one here called "{" ".join(words)}"')
        if len(named) > 1 or (named and others & (_ME - {"my"})):
            raise not_understood()
        if named:
            return frozenset(named)
        if others & _THIRD:
            return meant_before or frozenset([self._one_of(self._residents, "do you mean")])
        if others & _ME:
            return frozenset([self._home.speaker or self._one_of(self._residents, "who is speaking,")])
        return ANYONE

    def _name_at(self, words: Sequence[str], start: int) -> tuple[str, ...]:
        for end in range(min(len(words), start + self._longest), start, -1):
            *first, last = words[start:end]
            # Typed and recognised questions often lose the apostrophe of "Mary's".
            for ending in (last, last.removesuffix("'s"), last.removesuffix("s") if len(last) > 3 else last):
                if (*first, ending) in self._owners:
                    return (*first, ending)
        return ()

    @staticmethod
    def _one_of(people: Sequence[str], question: str) -> str:
        if not people:
            raise Refusal("unwatched", "I have not been told who lives here")
        if len(people) > 1:
            raise AskBack(f"{question} {listing(people, 'or')}?")
        return people[0]
