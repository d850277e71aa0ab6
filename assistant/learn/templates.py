"""Reading the question templates; docs/training-data.md has their notation."""

import re
from dataclasses import dataclass
from functools import cache

from assistant.answer.program import Program
from assistant.learn.english import DATA, read_data

HELD_OUT_WRITER = "held-out"
PART = re.compile(r"\{(?P<slot>[a-z]+)(?P<side>2?)\}|\[(?:(?P<mark>[a-z]*2?):)?(?P<words>[^]]*)\]|[^{[]+")


@dataclass(frozen=True)
class Template:
    """One way to ask one form of question."""

    writer: str
    form: str
    text: str

    @property
    def program(self) -> Program:
        """The program that answers it."""
        return forms()[self.form]


@cache
def forms() -> dict[str, Program]:
    """Give each form's program."""
    return {name: Program.parse(program) for name, (program, _) in read_data("forms").items()}


def programs() -> list[Program]:
    """List the distinct programs, in the order in which the network numbers them."""
    return list(dict.fromkeys(forms().values()))


@cache
def templates(*, held_out: bool = False) -> list[Template]:
    """Load the templates that are trained on, or those of the writer who is kept out."""
    loaded = [] if held_out else [Template("forms", name, row[1]) for name, row in read_data("forms").items()]
    for file in sorted((DATA / "phrasings").glob("*.txt")):
        if (file.stem == HELD_OUT_WRITER) != held_out:
            continue
        form = ""
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), start=1):
            if line.startswith("#"):
                form = line.lstrip("# ").strip()
            elif line.strip():
                if form not in forms():
                    raise ValueError(f"{file.name}, line {number}: forms.toml has no form {form!r}")
                loaded.append(Template(file.stem, form, line.strip()))
    return loaded
