"""A program that turns OpenAI's Whisper weights into an int8 CTranslate2 model: SOURCE TARGET.

CTranslate2's own converter needs `transformers`, a large install for renaming some tensors once.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors import safe_open
from tokenizers import Tokenizer


def _load(path: Path) -> dict[str, Any]:
    """Half precision, and the file mapped afresh for each tensor, to fit a 1 GB Pi."""
    with safe_open(path, "numpy") as file:
        names = file.keys()
    weights = {}
    for name in names:
        with safe_open(path, "numpy") as file:
            weights[name] = file.get_tensor(name).astype(np.float16)
    return weights


def convert(source: Path, target: Path) -> None:
    """Write the model in the folder `source` into the existing folder `target`."""
    config = json.loads((source / "config.json").read_text())
    generation = json.loads((source / "generation_config.json").read_text())
    if generation["is_multilingual"] or config["num_mel_bins"] != 80:
        raise ValueError("only Whisper's English models, such as whisper-base.en, can be used")
    weights = _load(source / "model.safetensors")

    def fill(layer: Any, *names: str) -> None:
        matrices = [weights.pop(f"model.{name}.weight") for name in names]
        layer.weight = np.concatenate(matrices)
        layer.bias = np.concatenate(  # Key projections have no bias.
            [
                weights.get(f"model.{name}.bias", np.zeros(len(matrix), matrix.dtype))
                for name, matrix in zip(names, matrices, strict=True)
            ]
        )

    def fill_norm(layer: Any, name: str) -> None:
        layer.gamma, layer.beta = weights[f"model.{name}.weight"], weights[f"model.{name}.bias"]

    def fill_attention(layer: Any, name: str, *fused: str) -> None:
        for linear, parts in zip(layer.linear, [*fused, ["out"]], strict=True):
            fill(linear, *(f"{name}.{part}_proj" for part in parts))
        fill_norm(layer.layer_norm, f"{name}_layer_norm")

    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"model.{side}.embed_positions.weight"]
        fill_norm(stack.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(stack.layer):
            name = f"{side}.layers.{index}"
            fill_attention(layer.self_attention, f"{name}.self_attn", "qkv")
            if side == "decoder":
                fill_attention(layer.attention, f"{name}.encoder_attn", "q", "kv")
            fill(layer.ffn.linear_0, f"{name}.fc1")
            fill(layer.ffn.linear_1, f"{name}.fc2")
            fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
    fill(spec.encoder.conv1, "encoder.conv1")
    fill(spec.encoder.conv2, "encoder.conv2")
    embeddings = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings

    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    spec.register_vocabulary([tokenizer.id_to_token(i) or f"<|{i}|>" for i in range(len(embeddings))])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.validate()
    spec.optimize(quantization="int8_float32")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
