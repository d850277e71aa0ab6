"""Model folders that are either whole or absent."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from assistant.voice.errors import VoiceError


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A scratch folder whose child `model`, once filled without an error, becomes `target`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        prefix = f".{target.name}.partial-"
        for leftover in target.parent.glob(f"{prefix}*"):  # From a power cut.
            shutil.rmtree(leftover, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=prefix, dir=target.parent) as name:
            scratch = Path(name)
            yield scratch
            if target.exists():
                target.rename(scratch / "old")
            (scratch / "model").rename(target)


def check_hash(path: Path, sha256: str, label: str) -> None:
    """Raise VoiceError unless the file has this SHA-256."""
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256.lower():
        raise VoiceError(f"{label} has the SHA-256 {found}, not {sha256}")
