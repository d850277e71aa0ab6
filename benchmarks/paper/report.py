"""The results as Markdown tables and a plot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from benchmarks.paper.stories import Tally, accuracy

Results = Sequence[Mapping[str, Any]]
_TESTS = {"familiar": "Familiar homes", "new": "New homes"}


def tables(results: Results) -> Iterator[str]:
    """Give the lines of each table; a job that was cut short shows in its steps."""
    simulated = [r for r in results if r["benchmark"] == "simulator"]
    largest = max((r["questions"] for r in simulated), default=0)
    whole = [r for r in simulated if r["questions"] in {0, largest}]
    whole.sort(key=lambda r: accuracy(r["scores"]["new"]))
    swept = [r for runs in _sweeps(results).values() for r in runs]
    for title, rows in (("Simulator", whole), ("Training size", swept)):
        header = ["model", "training questions", "steps", *map(str.lower, _TESTS.values())]
        cells = [
            [r["model"], f"{r['questions']:,}" if r["questions"] else "", str(r.get("steps", ""))]
            + [f"{accuracy(r['scores'][test]):.1f}" for test in _TESTS]
            for r in rows
        ]
        yield from _table(title, header, cells)
    for test, title in _TESTS.items():
        yield from _by_kind(title, {r["model"]: r["scores"][test] for r in whole})
    babi = [r for r in results if r["benchmark"] == "babi"]
    yield from _by_kind("bAbI", {f"{r['model']} ({r['steps']} steps)": r["scores"]["test"] for r in babi})


def plot(results: Results, file: Path) -> None:
    """Draw accuracy against training size."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 3.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True, squeeze=False)[0]
    for panel, (test, title) in zip(panels, _TESTS.items(), strict=True):
        for model, runs in _sweeps(results).items():
            scores = [accuracy(r["scores"][test]) for r in runs]
            panel.plot([r["questions"] for r in runs], scores, marker="o", label=model)
        panel.set(title=title, xscale="log", xlabel="Training questions", ylim=(0, 100))
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("Right answers (%)")
    panels[0].legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(file, metadata={"Date": None})


def _sweeps(results: Results) -> dict[str, Results]:
    runs: dict[str, list[Mapping[str, Any]]] = {}
    for result in sorted(results, key=lambda r: (r["model"], r["questions"])):
        if result["benchmark"] == "simulator":
            runs.setdefault(result["model"], []).append(result)
    return {model: found for model, found in runs.items() if len(found) > 1}


def _by_kind(title: str, columns: Mapping[str, Tally]) -> Iterator[str]:
    counts = next(iter(columns.values()), {})
    kinds = sorted(counts, key=lambda kind: kind.removeprefix("qa").zfill(2))
    rows = [
        [kind, str(counts[kind][1]), *(f"{accuracy({kind: c[kind]}):.1f}" for c in columns.values())]
        for kind in kinds
    ]
    if rows:
        asked = sum(count for _, count in counts.values())
        rows.append(["all", str(asked), *(f"{accuracy(column):.1f}" for column in columns.values())])
    return _table(title, ["kind", "questions", *columns], rows)


def _table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    if lines := [f"| {' | '.join(row)} |" for row in rows]:
        yield from (f"## {title}", "", f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines, "")
