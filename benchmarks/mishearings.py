"""Speak training questions in noise, transcribe them, and list the words that the recogniser mishears.

    python -m benchmarks.mishearings --noise kitchen.wav > assistant/learn/data/mishearings.toml

Needs piper-tts and an installed recogniser.
"""

import argparse
import json
from collections import defaultdict
from difflib import SequenceMatcher
from pathlib import Path
from random import Random

from assistant.answer.program import Tag
from assistant.answer.words import split_words
from assistant.learn.household import generate_household
from assistant.learn.lexicon import Lexicon
from assistant.learn.phrases import Phraser
from assistant.learn.questions import make_question
from assistant.learn.templates import templates
from assistant.paths import model_cache
from assistant.voice.recognisers import load_recogniser
from assistant.voice.settings import VoiceSettings
from benchmarks.recognisers import VOICES, spoken


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--noise", type=Path, required=True)
    parser.add_argument("--questions", type=int, default=300)
    args = parser.parse_args()
    rng, lexicon = Random(0), Lexicon("trained")
    everyday = [t for t in templates() if t.writer == "households" and "[" in t.text]
    questions = [
        make_question(template, Phraser(lexicon, generate_household(lexicon, rng), rng))
        for template in rng.sample(everyday, args.questions)
    ]
    recogniser = load_recogniser(VoiceSettings(), model_cache(), [])
    heard_as: dict[str, list[str]] = defaultdict(list)
    for index, _, noisy in spoken([" ".join(q.words) + "?" for q in questions], VOICES[:2], args.noise):
        said, tags = questions[index].words, questions[index].tags
        heard = split_words(recogniser.transcribe(noisy))
        for change, start, end, heard_start, heard_end in SequenceMatcher(None, said, heard).get_opcodes():
            if change == "replace" and end - start == heard_end - heard_start:
                for offset in range(end - start):
                    if tags[start + offset] not in {Tag.WHO, Tag.WHO2, Tag.WITH}:
                        heard_as[said[start + offset]].append(heard[heard_start + offset])
    print(f"# What {recogniser.name} heard for words in synthetic voices; from benchmarks/mishearings.py.")
    for word, versions in sorted(heard_as.items()):
        print(f"{json.dumps(word)} = {json.dumps(versions)}")


if __name__ == "__main__":
    main()
