"""Fetching the pretrained encoder and preparing it once. Checking for it does not import torch."""

import hashlib
from pathlib import Path

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_SHA256 = {
    WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
}


class EncoderError(OSError):
    """The encoder is missing, out of reach, or not the one that the network was trained on."""


def encoder_file(cache: Path) -> Path:
    """Give the int8 TorchScript file's place; the tokenizer is stored inside it."""
    return cache / "minilm-int8-v1.pt"


def encoder_installed(cache: Path) -> bool:
    """Tell whether questions can be answered without a download."""
    return encoder_file(cache).is_file()


def fetch(name: str, cache: Path, folder: Path | None = None) -> Path:
    """Give one of the encoder's original files, from `folder` or else the hub, checked by its hash."""
    file = folder / name if folder else _download(name, cache)
    if not file.is_file():
        raise EncoderError(f"{file} is missing; the encoder's folder needs {WEIGHTS} and {TOKENIZER}")
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != _SHA256[name]:
            raise EncoderError(f"{file} is not the {name} of {REPOSITORY}; delete it and fetch it again")
    return file


def _download(name: str, cache: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(REPOSITORY, name, cache_dir=cache / "hub"))
    except OSError as error:
        raise EncoderError(f"could not fetch {name} of {REPOSITORY}: {error}") from error


def install_encoder(cache: Path, folder: Path | None = None) -> None:
    """Fetch, check, quantize and script the encoder."""
    from assistant.answer.minilm import MiniLM
    from assistant.answer.scripting import quantize, save_scripted

    tokenizer = fetch(TOKENIZER, cache, folder).read_text(encoding="utf-8")
    module = quantize(MiniLM(fetch(WEIGHTS, cache, folder)))
    save_scripted(module, encoder_file(cache), {TOKENIZER: tokenizer})
