"""What the ways of measuring one selection share."""

from collections.abc import Callable

from assistant.answer import wording
from assistant.answer.program import Network, Program
from assistant.answer.reply import Finding, not_understood
from assistant.answer.selection import Selection, Selector
from assistant.answer.timeline import Spell

Way = Callable[[Selection], Finding | None]


class Measurer:
    """Measures a selection. `scope` words its period and relation: "today after lunch"."""

    def __init__(self, selector: Selector, network: Network, program: Program, scope: str) -> None:
        self._selector, self._network, self._program, self._scope = selector, network, program, scope
        self._now = selector.now

    def measure(self, selection: Selection) -> Finding:
        """Apply the program's pick and measure."""
        way = self._ways().get(self._program.measure)
        if way is None:
            raise not_understood()
        return way(selection) or self.nothing(selection)

    def _ways(self) -> dict[str, Way]:
        return {}

    def nothing(self, selection: Selection, kind: str = "none", value: bool | int | None = None) -> Finding:
        """Say that there is no record, and when it did last happen."""
        operand = selection.operand
        last = self._selector.latest(operand)
        speech = f"I have no record that {operand.happening} {self._scope}".strip()
        if operand.period.is_moment and operand.period.start == self._now.timestamp():
            speech = f"I have no record that {operand.happening} just now"
        if last is None:
            return Finding(kind, value, speech if operand.period.start == 0 else f"{speech}, or ever")
        return Finding(kind, value, f"{speech}; the last I have is that {self._tell(last)}", [last], last)

    def _tell(self, spell: Spell) -> str:
        return wording.tell(spell, self._now)
