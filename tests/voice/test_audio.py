import numpy as np
import pytest
import soundfile

from assistant.voice.audio import RATE, read_audio
from assistant.voice.errors import VoiceError
from assistant.voice.settings import VoiceSettings


@pytest.mark.parametrize(
    ("rate", "channels", "suffix"),
    [(8000, 1, "wav"), (16000, 1, "flac"), (44100, 2, "wav"), (96000, 6, "wav")],
)
def test_any_rate_and_channels_keep_pitch_length_and_level(tmp_path, rate, channels, suffix):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    soundfile.write(tmp_path / f"a.{suffix}", np.tile(tone[:, None], channels), rate)
    samples = read_audio(tmp_path / f"a.{suffix}")
    assert (samples.shape, samples.dtype) == ((RATE,), np.float32)
    assert np.abs(np.fft.rfft(samples)).argmax() == 440
    assert samples.max() == pytest.approx(0.5, abs=0.03)


def test_unusable_files_are_named_with_the_reason(tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    soundfile.write(tmp_path / "long.wav", np.zeros(31 * 8000), 8000)
    for name, reason in [
        ("missing.wav", "No such file"),
        ("text.wav", "is not a WAV"),
        ("long.wav", "lasts 31.0 seconds; the limit is 30"),
    ]:
        with pytest.raises(VoiceError, match=f"{name}.*{reason}"):
            read_audio(tmp_path / name)


def test_empty_and_damaged_samples_are_harmless(tmp_path):
    soundfile.write(tmp_path / "empty.wav", np.zeros(0), 44100)
    soundfile.write(tmp_path / "nan.wav", np.array([np.nan, np.inf, -7]), RATE, subtype="FLOAT")
    assert len(read_audio(tmp_path / "empty.wav")) == 0
    assert read_audio(tmp_path / "nan.wav").tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    "bad",
    [{"recogniser": "siri"}, {"wake_word": "computer"}, {"rate": 5}, {"pause_seconds": 0}, {"threads": 0}],
)
def test_a_bad_setting_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must be"):
        VoiceSettings(**bad)
