"""The whole loop in a process of its own, through the virtual sound card."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from assistant.voice.settings import VoiceSettings
from assistant.voice.speaker import chime, synthesise
from tests.soundcard import MATCH, espeak, similarity, wait_until

# It would wake itself with this, if it could hear it.
REPLY = "Okay nah boo. Mary was last seen in the kitchen."
ASSISTANT = f"""
import logging, signal, sys, threading
from pathlib import Path
from assistant.voice.loop import has_microphone, run_voice
from assistant.voice.recognisers import load_recogniser
from assistant.voice.settings import VoiceSettings

def reply(text):
    logging.info("asked: %s", text.lower())
    return {REPLY!r}

def follow_up(text):
    logging.info("overheard: %s", text.lower())
    return ""

logging.basicConfig(level=logging.INFO, format="%(message)s")
settings, stop = VoiceSettings(recogniser="whisper", follow_up_seconds=10), threading.Event()
signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=stop.set).start())
logging.info("microphone: %s", has_microphone(settings))
run_voice(settings, load_recogniser(settings, Path(sys.argv[1]), ["Mary"]), reply, stop, follow_up)
"""


@pytest.fixture
def start(soundcard, whisper, model_cache, tmp_path):
    """Starts the assistant and gives a reader of its log. It must then stop cleanly, having kept no sound."""
    children, log, home = [], tmp_path / "log", tmp_path / "home"
    home.mkdir()
    places = {"TMPDIR": str(home), "HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[2])}

    def run():
        with log.open("w") as file:
            command = [sys.executable, "-c", ASSISTANT, str(model_cache.resolve())]
            env = os.environ | soundcard.env | places
            children.append(subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE, stderr=file))
        return log.read_text

    yield run
    for child in children:
        child.terminate()
        try:
            assert (child.communicate(timeout=20)[0], child.returncode) == (b"", 0), log.read_text()
        finally:
            child.kill()
    assert [path for path in home.rglob("*") if path.is_file()] == []


def test_a_spoken_question_gets_a_spoken_reply_that_it_does_not_hear(soundcard, start):
    soundcard.echo()
    log = start()
    soundcard.wait_for_listener()
    with soundcard.record() as recording:
        soundcard.ask("Where is Mary?", pause=1.2)
        played = recording.wait_for_reply()
    assert "microphone: True" in log()
    assert "asked: where is mary?" in log()
    assert similarity(played, chime()) > 0.8
    assert similarity(played, synthesise(REPLY, VoiceSettings())) > MATCH
    assert similarity(played, synthesise(REPLY.replace("kitchen", "garden"), VoiceSettings())) < MATCH

    with soundcard.record() as recording:
        soundcard.play(espeak("And yesterday?"))
        wait_until(lambda: "overheard" in log(), "the follow-up")
        time.sleep(1)
        assert not recording.samples().any()
    assert [line for line in log().splitlines() if line.startswith(("asked", "overheard"))] == [
        "asked: where is mary?",
        "overheard: and yesterday?",
    ]


def test_it_outlives_a_missing_and_then_an_unplugged_sound_card(soundcard, start):
    soundcard.unplug()
    log = start()
    wait_until(lambda: "keep retrying" in log(), "the first complaint")
    assert "microphone: False" in log()
    soundcard.plug_in()
    wait_until(lambda: "Listening" in log(), "the first start")
    soundcard.unplug()
    wait_until(lambda: "keep retrying" in log().partition("Listening")[2], "the second complaint")
    soundcard.plug_in()
    wait_until(lambda: log().count("Listening") == 2, "the second start")
    with soundcard.record() as recording:
        soundcard.ask("Where is Mary?", pause=0.3)
        assert similarity(recording.wait_for_reply(), synthesise(REPLY, VoiceSettings())) > MATCH
    assert "asked: where is mary?" in log()
