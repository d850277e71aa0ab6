"""From the network's gates to the sentences that count."""

from collections.abc import Sequence

from assistant.answer.catalogue import Catalogue, Meaning
from assistant.answer.operand import Matches
from assistant.answer.program import Aspect, Network
from assistant.log.sentence import Shape

# A gate between these is in doubt: the answer must then be the same with it open and shut.
SHUT, OPEN = 0.35, 0.62


class Gates:
    """Applies phrases to one home's sentences, and keeps those that were in doubt."""

    def __init__(self, network: Network, catalogue: Catalogue, *, lenient: bool = False) -> None:
        self._network, self._catalogue = network, catalogue
        self._cutoff = SHUT if lenient else OPEN
        self.doubted: list[Meaning] = []

    def match(self, phrase: str) -> dict[Meaning, Aspect]:
        """Give the sentences that a phrase means."""
        matches = {}
        for topic, (weight, aspect) in self._weigh(phrase):
            meanings = [
                m for m in self._catalogue.by_topic[topic] if not m.derived or aspect is Aspect.DURING
            ]
            if weight < OPEN:
                self.doubted += meanings
            if weight >= self._cutoff:
                matches.update({meaning: self._aspect(meaning, aspect) for meaning in meanings})
        return matches

    def _aspect(self, meaning: Meaning, aspect: Aspect) -> Aspect:
        # A pill box left open since yesterday is not a dose that is still under way.
        left_as_it_was = (
            meaning.meant is not meaning.logged and meaning.logged.text in self._catalogue.track_of
        )
        return Aspect.START if left_as_it_was and aspect is Aspect.DURING else aspect

    def places(self, phrase: str) -> list[str]:
        """Give the places that a phrase means."""
        place_of = self._catalogue.place_of
        return [place_of[topic] for topic in self._likely(phrase) if topic in place_of]

    def of_kind(self, phrase: str) -> set[Meaning]:
        """Find the sentences that a reading rule is about, such as sleep, however this home words them."""
        return {meaning for topic in self._likely(phrase) for meaning in self._catalogue.by_topic[topic]}

    def _likely(self, phrase: str) -> list[str]:
        return [topic for topic, (weight, _) in self._weigh(phrase) if weight >= 0.5]

    def _weigh(self, phrase: str) -> list[tuple[str, tuple[float, Aspect]]]:
        gates = self._network.gate(phrase, self._catalogue.topics)
        return [
            (t, gate) for t, gate in zip(self._catalogue.topics, gates, strict=True) if gate.weight >= SHUT
        ]


def most_direct(matches: Matches, *, as_place: bool = False) -> dict[Meaning, Aspect]:
    """Keep one way of logging each happening, or a toilet visit and its room would count twice."""
    order: Sequence[Shape | None] = (
        (None, Shape.ACTIVITY, Shape.THING) if as_place else (Shape.ACTIVITY, None, Shape.THING)
    )

    def rank(meaning: Meaning) -> tuple[bool, int]:
        # "Tom opened the fridge" and "The fridge was opened" are different occasions of one kind.
        shape = Shape.THING if meaning.meant.thing else meaning.meant.shape
        return matches[meaning] is Aspect.END, order.index(shape if shape in order else None)

    best = min(map(rank, matches), default=None)
    return {meaning: aspect for meaning, aspect in matches.items() if rank(meaning) == best}
