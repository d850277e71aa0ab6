import os
from pathlib import Path

import platformdirs
import pytest

from assistant.voice.recognisers import install_recogniser, load_recogniser
from assistant.voice.settings import VoiceSettings
from tests.soundcard import soundcard  # noqa: F401


@pytest.fixture(scope="session")
def model_cache():
    return Path(os.environ.get("HOMERECALL_MODELS") or platformdirs.user_cache_path("homerecall"))


@pytest.fixture(scope="session")
def whisper(model_cache):
    settings = VoiceSettings(recogniser="whisper")
    install_recogniser(settings, model_cache, print)
    return load_recogniser(settings, model_cache, ["Mary", "Priya", "Katherine", "kitchen", "fridge"])
