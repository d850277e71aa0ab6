"""The output folder."""

import json
from pathlib import Path
from typing import Any

WEIGHTS = "published-dmn-pg.pt"
TEST_STORIES = "test-stories.json.gz"
_RESULTS = "results.json"


def load_results(folder: Path) -> dict[str, dict[str, Any]]:
    """Give each job's result so far."""
    file = folder / _RESULTS
    results: dict[str, dict[str, Any]] = json.loads(file.read_text()) if file.exists() else {}
    return results


def record(folder: Path, name: str, result: dict[str, Any]) -> None:
    """Add a result, so that a run that is killed leaves a whole file."""
    draft = folder / f"{_RESULTS}.new"
    draft.write_text(json.dumps(load_results(folder) | {name: result}))
    draft.replace(folder / _RESULTS)
