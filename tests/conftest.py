import os
from contextlib import ExitStack

import pytest
from hypothesis import settings

from assistant.config import Config
from assistant.log.store import Store
from assistant.mosquitto import Mosquitto
from assistant.paths import model_cache
from assistant.provision import ensure_encoder, ensure_recogniser
from assistant.voice.settings import VoiceSettings
from tests.rig import House
from tests.soundcard import soundcard  # noqa: F401 - a fixture

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _away_from_the_real_home(tmp_path, monkeypatch):
    """Keep a command that names no settings or folder from finding those of a real installation."""
    monkeypatch.setenv("HOMERECALL_CONFIG", os.devnull)
    monkeypatch.setenv("HOMERECALL_DATA", str(tmp_path / "default-data"))


@pytest.fixture(scope="session")
def models():
    """The model cache, with the encoder in it."""
    ensure_encoder(Config(), model_cache())
    return model_cache()


@pytest.fixture(scope="session")
def speech_models(models):
    """The model cache, with Whisper in it too."""
    ensure_recogniser(VoiceSettings(recogniser="whisper"), models)
    return models


@pytest.fixture
def store():
    with Store(":memory:") as opened:
        yield opened


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture
def house(tmp_path, broker):
    with ExitStack() as stack:
        yield House(tmp_path, broker, stack)
