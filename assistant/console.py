"""Messages for whoever runs a command. They go to standard error, since output may be piped."""

import logging
import os
import sys


def say(message: str) -> None:
    """Tell the user what is going on."""
    print(message, file=sys.stderr, flush=True)


def start_logging() -> None:
    """Show our own notices, and only the warnings of libraries."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("assistant").setLevel(logging.INFO)
    # Otherwise torch's C++ half announces, at every start, that its int8 tensors are deprecated.
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")
