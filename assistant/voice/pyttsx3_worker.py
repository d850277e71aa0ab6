"""A program that speaks standard input into a WAV file: pyttsx3_worker.py FILE RATE VOICE."""

import os
import sys

import pyttsx3


def main(path: str, rate: str, voice: str) -> None:
    """Write one utterance and leave."""
    failures: list[Exception] = []
    engine = pyttsx3.init()
    # pyttsx3 reports failure only to this callback.
    engine.connect("error", lambda exception, **_: failures.append(exception))
    engine.setProperty("voice", voice)
    engine.setProperty("rate", int(rate))
    engine.save_to_file(sys.stdin.buffer.read().decode(), path)
    # Not runAndWait, which cancels what espeak has queued and so now and then loses the rate.
    # This loop ends by itself when the file is written.
    engine.startLoop()
    if failures:
        print(failures[0], file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # espeak's own thread can crash an orderly exit.


if __name__ == "__main__":
    main(*sys.argv[1:])
