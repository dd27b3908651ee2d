"""Loads a T5 checkpoint's folder, without torch."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (lets safetensors read bfloat16)
import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file
from sentencepiece import SentencePieceProcessor

from phrasewright.bundle import LanguagePair, Shape, Tokenizer, file_sha256
from phrasewright.errors import ModelError
from phrasewright.search.protocol import Floats
from phrasewright_export.weights import Attention, Checkpoint, FeedForward, Layer, Stack

_TOKENIZER_FILE = "spiece.model"
# What T5 was pre-trained on; used when a config names no translation task.
_PRETRAINED_PREFIXES = {
    ("en", "de"): "translate English to German: ",
    ("en", "fr"): "translate English to French: ",
    ("en", "ro"): "translate English to Romanian: ",
}


def load(folder: Path) -> Checkpoint:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "t5":
            raise ModelError(f"{folder}: model type {config.get('model_type')!r} is not supported; only T5 is")
        return _describe(folder, config)
    except KeyError as error:
        raise ModelError(f"{folder}: the checkpoint lacks {error}") from error
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise ModelError(f"{folder}: cannot read the checkpoint: {error}") from error


def _describe(folder: Path, config: dict[str, Any]) -> Checkpoint:
    files = sorted(folder.glob("model*.safetensors"))
    if not files:
        raise ModelError(f"{folder}: no model.safetensors; save the checkpoint in the safetensors format")
    if not (folder / _TOKENIZER_FILE).is_file():
        raise ModelError(f"{folder}: no {_TOKENIZER_FILE}; copy it from the checkpoint that this one came from")
    activation = config.get("feed_forward_proj", "relu")
    if activation not in ("relu", "gated-gelu"):
        raise ModelError(f"{folder / 'config.json'}: feed_forward_proj {activation!r} is not supported")
    tensors = {name: array.astype(np.float32, copy=False) for file in files for name, array in load_file(file).items()}
    pieces = SentencePieceProcessor(model_file=str(folder / _TOKENIZER_FILE))
    decoder = _stack(tensors, config, "decoder", config.get("num_decoder_layers") or config["num_layers"])
    output = tensors.get("lm_head.weight", tensors["shared.weight"]).T
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        output = output * np.float32(config["d_model"] ** -0.5)
    return Checkpoint(
        digest=hashlib.sha256("".join(map(file_sha256, files)).encode()).hexdigest(),
        shape=Shape(
            layers=len(decoder.layers), heads=config["num_heads"], head_size=config["d_kv"], width=config["d_model"]
        ),
        activation="relu" if activation == "relu" else "gelu_tanh",
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        embedding=tensors["shared.weight"],
        output=output,
        encoder=_stack(tensors, config, "encoder", config["num_layers"]),
        decoder=decoder,
        languages=[
            LanguagePair(source=source, target=target, prefix=pieces.encode(prefix))
            for (source, target), prefix in _prefixes(config).items()
        ],
        tokenizer=Tokenizer(
            source=_TOKENIZER_FILE,
            target=_TOKENIZER_FILE,
            start_id=config.get("decoder_start_token_id") or 0,
            end_id=config.get("eos_token_id", 1),
            unknown_id=pieces.unk_id(),
        ),
        tokenizer_files={_TOKENIZER_FILE: folder / _TOKENIZER_FILE},
    )


def _prefixes(config: dict[str, Any]) -> dict[tuple[str, str], str]:
    prefixes = {}
    for task, settings in (config.get("task_specific_params") or {}).items():
        match task.split("_"):
            case ["translation", source, "to", target]:
                prefixes[source, target] = settings.get("prefix", "")
    return prefixes or _PRETRAINED_PREFIXES


def _stack(tensors: dict[str, Floats], config: dict[str, Any], side: str, depth: int) -> Stack:
    def attention(place: str, kind: str) -> Attention:
        matrices = (tensors[f"{place}.{kind}.{part}.weight"].T for part in "qkvo")
        return Attention(tensors[f"{place}.layer_norm.weight"], *matrices)

    def feed_forward(place: str) -> FeedForward:
        dense = f"{place}.DenseReluDense"
        gated = f"{dense}.wi_1.weight" in tensors
        return FeedForward(
            norm=tensors[f"{place}.layer_norm.weight"],
            inner=tensors[f"{dense}.wi_0.weight" if gated else f"{dense}.wi.weight"].T,
            gate=tensors[f"{dense}.wi_1.weight"].T if gated else None,
            output=tensors[f"{dense}.wo.weight"].T,
        )

    decoder = side == "decoder"
    layers = [
        Layer(
            attention(f"{block}.0", "SelfAttention"),
            attention(f"{block}.1", "EncDecAttention") if decoder else None,
            feed_forward(f"{block}.{2 if decoder else 1}"),
        )
        for block in (f"{side}.block.{index}.layer" for index in range(depth))
    ]
    by_bucket = tensors[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    reach = config.get("relative_attention_max_distance", 128)
    buckets = [_bucket(offset, len(by_bucket), reach, decoder) for offset in range(-reach, reach + 1)]
    return Stack(layers, tensors[f"{side}.final_layer_norm.weight"], by_bucket[buckets])


def _bucket(offset: int, count: int, reach: int, causal: bool) -> int:
    """Near distances have a bucket each; far ones share buckets on a logarithmic scale."""
    if not causal:
        return _bucket(-abs(offset), count // 2, reach, True) + (count // 2 if offset > 0 else 0)
    distance, near = max(-offset, 0), count // 2
    if distance < near:
        return distance
    # The epsilon keeps a distance that lies exactly on a boundary from rounding down.
    return min(near + int(math.log(distance / near) / math.log(reach / near) * (count - near) + 1e-6), count - 1)
