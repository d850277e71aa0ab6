"""Compare offline recognisers on household questions, and measure the wake word.

    python benchmarks/recognisers.py engines --noise kitchen.wav [--only NAME ...]
    python benchmarks/recognisers.py read FOLDER    # recordings, and transcripts.tsv: file TAB text
    python benchmarks/recognisers.py wake --calls FOLDER --other FILE_OR_FOLDER ...

`engines` needs faster-whisper, moonshine-voice==0.0.59 and piper-tts. It measures Vosk too, if
--vosk-model names a folder. Each engine runs in a process of its own, on one thread.
"""

import argparse
import multiprocessing
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import soundfile
from huggingface_hub import hf_hub_download, snapshot_download
from rapidfuzz.distance import Levenshtein

from assistant.voice import whisper_engine
from assistant.voice.audio import FRAME, RATE, Samples, read_audio, resample, silence
from assistant.voice.detectors import WakeWordDetector
from assistant.voice.recognisers import HomeRecogniser, install_recogniser, load_recogniser
from assistant.voice.settings import VoiceSettings

QUESTIONS = """\
Did Priya take her pills this morning?
When did Siobhan last leave the house?
Who is in the conservatory?
How long did Oluwaseun sleep last night?
Has Mary had lunch yet?
How many times was the fridge opened today?
Where was Tadeusz at four?
Is the back door open?
What did grandma do after breakfast?
Was the pill box opened before ten?
When does Priya usually get up?
Did anyone use the kettle yesterday afternoon?
How long has Tom been out?
Who was with Siobhan in the garden?
Did Tadeusz have a shower on Tuesday?
Where is Mary?
Which day did Oluwaseun not eat dinner?
Did Margaret come home?
How often did mum get up in the night?
When was the front door last closed?
Did Peter go into the scullery?
Has Tom made tea or coffee since noon?
And yesterday?
Who watched television in the lounge last week?""".splitlines()
VOCABULARY = [
    "Priya",
    "Siobhan",
    "Oluwaseun",
    "Tadeusz",
    "Mary",
    "Tom",
    "grandma",
    "mum",
    "kitchen",
    "conservatory",
    "scullery",
    "garden",
    "lounge",
    "fridge",
    "kettle",
    "pill box",
    "back door",
    "front door",
]
UNUSUAL_NAMES = {"priya", "siobhan", "oluwaseun", "tadeusz"}
SPELLINGS = {"10": "ten", "4": "four", "pillbox": "pill box", "mom": "mum"}
VOICES = [
    "en/en_US/ljspeech/medium/en_US-ljspeech-medium",
    "en/en_US/john/medium/en_US-john-medium",
    "en/en_GB/cori/high/en_GB-cori-high",
]
ENGINES = [
    "whisper:base.en",
    "whisper:tiny.en",
    "faster-whisper:base.en",
    "faster-whisper:tiny.en",
    "moonshine:tiny",
]


def spoken(
    texts: Sequence[str], voices: Sequence[str], noise_file: Path
) -> Iterator[tuple[int, Samples, Samples]]:
    """Speak each text clean, and again with 0.4 s of reverberation and noise 10 dB down."""
    from piper import PiperVoice

    noise, random = read_audio(noise_file, 3600), np.random.default_rng(0)
    seconds = np.arange(round(0.4 * RATE)) / RATE
    for first, name in enumerate(voices):
        model, config = (
            hf_hub_download("rhasspy/piper-voices", name + end) for end in (".onnx", ".onnx.json")
        )
        voice = PiperVoice.load(model, config)
        for index in range(first, len(texts), len(voices)):
            speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(texts[index])])
            speech = resample(speech / 2, voice.config.sample_rate, RATE)
            clean = np.concatenate([silence(0.3), speech, silence(0.5)])
            room = random.standard_normal(len(seconds)) * 10 ** (-3 * seconds / 0.4)
            room *= 0.5 / np.linalg.norm(room)
            room[0] = 1
            noisy = np.convolve(clean, room)[: len(clean)]
            part = noise[random.integers(len(noise) - len(clean)) :][: len(clean)]
            noisy += part * noisy.std() / part.std() * 10 ** (-10 / 20)
            yield index, clean, (noisy / 2 / np.abs(noisy).max()).astype(np.float32)


def record(folder: Path, noise_file: Path) -> None:
    """Write each question clean and noisy."""
    for index, clean, noisy in spoken(QUESTIONS, VOICES, noise_file):
        soundfile.write(folder / f"clean-{index}.wav", clean, RATE)
        soundfile.write(folder / f"noisy-{index}.wav", noisy, RATE)


def settings_for(engine: str) -> VoiceSettings:
    """Settings that select this engine's model."""
    kind, _, model = engine.partition(":")
    if kind == "vosk":
        return VoiceSettings(recogniser="vosk", vosk_model=model)
    source = snapshot_download(f"openai/whisper-{model}", allow_patterns=list(whisper_engine.FILES))
    return VoiceSettings(recogniser="whisper", whisper_model=source)


def load(engine: str, settings: VoiceSettings, cache: Path) -> Callable[[Samples], str]:
    """The engine as a function from sound to text."""
    if engine.startswith("moonshine"):
        import moonshine_voice

        path = Path(moonshine_voice.__file__).parent / "assets" / "tiny-en"
        moonshine = moonshine_voice.Transcriber(str(path), moonshine_voice.ModelArch.TINY)
        return lambda sound: " ".join(
            line.text for line in moonshine.transcribe_without_streaming(sound.tolist(), RATE).lines
        )
    if engine.startswith("faster-whisper"):
        from faster_whisper import WhisperModel

        model = WhisperModel(str(whisper_engine.folder(settings, cache)), compute_type="int8", cpu_threads=1)
        prompt = ", ".join(VOCABULARY) + "." + whisper_engine.PROMPT_QUESTIONS
        options = {"beam_size": 1, "temperature": 0, "without_timestamps": True, "initial_prompt": prompt}
        return lambda sound: " ".join(part.text for part in model.transcribe(sound, **options)[0])
    if engine.startswith("whisper"):  # Built here so that its prompt is the same as faster-whisper's.
        whisper = whisper_engine.WhisperEngine(whisper_engine.folder(settings, cache), VOCABULARY)
        return HomeRecogniser(whisper, VOCABULARY).transcribe
    return load_recogniser(settings, cache, VOCABULARY).transcribe


def words(text: str) -> list[str]:
    """The words, without differences that cannot be heard."""
    return " ".join(SPELLINGS.get(word, word) for word in re.findall(r"[\w']+", text.lower())).split()


def measure(engine: str, settings: VoiceSettings, folder: Path) -> None:
    """Print one row of the table."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # Moonshine has no setting for threads.
    transcribe = load(engine, settings, folder)
    errors, names, started = [], [], time.process_time()
    for condition in ("clean", "noisy"):
        pairs = [
            (words(question), words(transcribe(read_audio(folder / f"{condition}-{index}.wav"))))
            for index, question in enumerate(QUESTIONS)
        ]
        wrong = sum(Levenshtein.distance(said, heard) for said, heard in pairs)
        errors.append(f"{wrong / sum(len(said) for said, _ in pairs):.0%}")
        names.append(str(sum(len(UNUSUAL_NAMES & set(said) & set(heard)) for said, heard in pairs)))
    seconds = (time.process_time() - started) / (2 * len(QUESTIONS))
    # getrusage would report the parent's peak.
    peak = int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) // 1024
    print(f"| {engine} | {' / '.join(errors)} | {' / '.join(names)} | {seconds:.2f} | {peak} |", flush=True)


def compare(engines: list[str], noise: Path) -> None:
    """Print the table of engines."""
    total = sum(len(UNUSUAL_NAMES & set(words(question))) for question in QUESTIONS)
    print(f"| engine | word errors, clean / noisy | unusual names of {total} | CPU s | peak MB |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record(folder, noise)
        for engine in engines:
            settings = VoiceSettings()
            if not engine.startswith("moonshine"):
                settings = settings_for(engine)
                install_recogniser(settings, folder, lambda _: None)
            process = multiprocessing.get_context("spawn").Process(
                target=measure, args=(engine, settings, folder)
            )
            process.start()
            process.join()


def read_aloud(folder: Path) -> None:
    """Print the word errors of both sizes of Whisper on recorded people."""
    rows = [line.split("\t") for line in (folder / "transcripts.tsv").read_text().splitlines()]
    clips = [(read_audio(folder / file), words(text)) for file, text in rows if (folder / file).exists()]
    with tempfile.TemporaryDirectory() as cache:
        for engine in ENGINES[:2]:
            settings = settings_for(engine)
            install_recogniser(settings, Path(cache), lambda _: None)
            transcribe = load(engine, settings, Path(cache))
            wrong = sum(Levenshtein.distance(said, words(transcribe(sound))) for sound, said in clips)
            print(f"{engine}: {wrong / sum(len(said) for _, said in clips):.0%} on {len(clips)} clips")


def recordings(paths: list[Path]) -> list[Samples]:
    """Every recording at or under these paths."""
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return [read_audio(file, 3600) for file in files if file.suffix in (".wav", ".flac")]


def wakes(word: str, sound: Samples) -> int:
    """How often the sound wakes a listener."""
    detector, count = WakeWordDetector(word), 0
    for frame in sound[: len(sound) // FRAME * FRAME].reshape(-1, FRAME):
        if detector(frame):
            count += 1
            detector.reset()
    return count


def wake(word: str, calls: list[Samples], others: list[Samples]) -> None:
    """Print the catch rate, the false wakes and the cost of listening."""
    quiet = [np.concatenate([silence(1), call, silence(1)]) for call in calls]
    print(f"{word}: caught {sum(wakes(word, call) > 0 for call in quiet)} of {len(calls)}")
    stream, started = np.concatenate(others), time.process_time()
    false, seconds = wakes(word, stream), len(stream) / RATE
    print(
        f"{false} false wakes in {seconds:.0f} s; {(time.process_time() - started) / seconds:.2%} of a core"
    )


def main() -> None:
    """Run the chosen measurement."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    engines = commands.add_parser("engines")
    engines.add_argument("--noise", type=Path, required=True)
    engines.add_argument("--only", nargs="+", choices=ENGINES, default=ENGINES)
    engines.add_argument("--vosk-model")
    commands.add_parser("read").add_argument("folder", type=Path)
    calls = commands.add_parser("wake")
    calls.add_argument("--word", default=VoiceSettings().wake_word)
    calls.add_argument("--calls", type=Path, nargs="+", default=[])
    calls.add_argument("--other", type=Path, nargs="+", required=True)
    options = parser.parse_args()
    if options.command == "engines":
        compare(options.only + ([f"vosk:{options.vosk_model}"] if options.vosk_model else []), options.noise)
    elif options.command == "read":
        read_aloud(options.folder)
    else:
        wake(options.word, recordings(options.calls), recordings(options.other))


if __name__ == "__main__":
    main()
