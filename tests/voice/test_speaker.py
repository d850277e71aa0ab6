import time

import pytest

from assistant.voice import speaker
from assistant.voice.audio import RATE
from assistant.voice.errors import VoiceError
from assistant.voice.settings import VoiceSettings
from assistant.voice.speaker import synthesise

SETTINGS = VoiceSettings()


def test_speech_is_intelligible_and_nothing_is_printed(whisper, capfd):
    capfd.readouterr()
    samples = synthesise("Mary was last seen in the kitchen.", SETTINGS)
    assert capfd.readouterr() == ("", "")
    assert "seen in the kitchen" in whisper.transcribe(samples)


def test_silence_leads_so_that_no_first_word_is_lost():
    assert not synthesise("No.", SETTINGS)[: RATE // 5].any()


def test_the_rate_is_obeyed():
    text = "The back door was opened at ten this morning."
    slow, fast = (len(synthesise(text, VoiceSettings(rate=rate))) for rate in (110, 220))
    assert slow > 1.5 * fast


@pytest.mark.parametrize("text", ["--help", "Zoë's $(café)", "one\0two three four five"])
def test_odd_text_is_spoken(text):
    assert synthesise(text, SETTINGS).any()


def test_nothing_to_say_makes_no_sound():
    assert len(synthesise(" . ", SETTINGS)) == 0


def test_an_unknown_accent_is_reported():
    with pytest.raises(VoiceError, match="martian"):
        synthesise("Hello.", VoiceSettings(accent="martian"))


def test_a_hung_synthesiser_is_killed(tmp_path, monkeypatch):
    (tmp_path / "hang.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(speaker, "WORKER", tmp_path / "hang.py")
    monkeypatch.setattr(speaker, "TIMEOUT_SECONDS", 0.2)
    started = time.monotonic()
    with pytest.raises(VoiceError, match="did not finish"):
        synthesise("Hello.", SETTINGS)
    assert time.monotonic() - started < 10
