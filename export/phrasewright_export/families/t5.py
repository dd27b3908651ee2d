"""Describes a T5 checkpoint."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor

from phrasewright.bundle import Tokenizer
from phrasewright.errors import ModelError
from phrasewright.language.codes import ANY_LANGUAGE, LanguagePair, standard_tag
from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import Attention, Checkpoint, FeedForward, Layer, Linear, Norm, Stack

_TOKENIZER_FILE = "spiece.model"
_TARGET_TAG = re.compile(r"<2([a-z]{2,3}(?:[_-][A-Za-z]{2,4}){0,2})>")
# What T5 was pre-trained on; used when a config names no translation task.
_PRETRAINED_PREFIXES = {
    ("en", "de"): "translate English to German: ",
    ("en", "fr"): "translate English to French: ",
    ("en", "ro"): "translate English to Romanian: ",
}


def describe(folder: Path, config: dict[str, Any], tensors: dict[str, Floats], digest: str) -> Checkpoint:
    if not (folder / _TOKENIZER_FILE).is_file():
        raise ModelError(f"{folder}: no {_TOKENIZER_FILE}; copy it from the checkpoint that this one came from")
    activation = config.get("feed_forward_proj", "relu")
    if activation not in ("relu", "gated-gelu"):
        raise ModelError(f"{folder / 'config.json'}: feed_forward_proj {activation!r} is not supported")
    pieces = SentencePieceProcessor(model_file=str(folder / _TOKENIZER_FILE))
    output = tensors.get("lm_head.weight", _embedding(tensors)).T
    if config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)):
        output = output * np.float32(config["d_model"] ** -0.5)
    return Checkpoint(
        digest=digest,
        activation="relu" if activation == "relu" else "gelu_tanh",
        norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
        norms_first=True,
        encoder_reads_target=True,
        encoder=_stack(tensors, config, "encoder", config["num_layers"]),
        decoder=_stack(tensors, config, "decoder", config.get("num_decoder_layers") or config["num_layers"]),
        output=Linear(output),
        languages=_tagged_languages(pieces)
        or [
            LanguagePair(
                source=source,
                target=target,
                prefix=pieces.encode(task.get("prefix", "")),
                controls=task.get("controls", {}),
            )
            for (source, target), task in tasks(config).items()
        ],
        tokenizer=Tokenizer(
            source=_TOKENIZER_FILE,
            target=_TOKENIZER_FILE,
            start_id=config.get("decoder_start_token_id") or 0,
            end_id=config.get("eos_token_id", 1),
        ),
        tokenizer_files={_TOKENIZER_FILE: folder / _TOKENIZER_FILE},
    )


def _embedding(tensors: dict[str, Floats]) -> Floats:
    """Of tied weights, a checkpoint holds any one."""
    names = ("shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
    return tensors[next((name for name in names if name in tensors), names[0])]


def _tagged_languages(pieces: SentencePieceProcessor) -> list[LanguagePair]:
    """MADLAD-400 reads any language, after a tag such as <2de> for the target."""
    tags = [tag for piece in pieces.id_to_piece(list(range(len(pieces)))) if (tag := _TARGET_TAG.fullmatch(piece))]
    prefixes = {standard_tag(tag[1]): pieces.encode(tag[0]) for tag in reversed(tags)}
    # The first pair is the one whose alignment heads are chosen.
    targets = sorted(prefixes, key=lambda target: (target != "es", target))
    return [LanguagePair(source=ANY_LANGUAGE, target=target, prefix=prefixes[target]) for target in targets]


def tasks(config: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    named = {}
    for task, settings in (config.get("task_specific_params") or {}).items():
        match task.split("_"):
            case ["translation", source, "to", target]:
                named[source, target] = settings
    return named or {pair: {"prefix": prefix} for pair, prefix in _PRETRAINED_PREFIXES.items()}


def _stack(tensors: dict[str, Floats], config: dict[str, Any], side: str, depth: int) -> Stack:
    def linear(place: str) -> Linear:
        return Linear(tensors[f"{place}.weight"].T)

    def attention(place: str, kind: str) -> Attention:
        parts = (linear(f"{place}.{kind}.{part}") for part in "qkvo")
        return Attention(Norm(tensors[f"{place}.layer_norm.weight"]), *parts)

    def feed_forward(place: str) -> FeedForward:
        dense = f"{place}.DenseReluDense"
        gated = f"{dense}.wi_1.weight" in tensors
        return FeedForward(
            norm=Norm(tensors[f"{place}.layer_norm.weight"]),
            inner=linear(f"{dense}.wi_0" if gated else f"{dense}.wi"),
            gate=linear(f"{dense}.wi_1") if gated else None,
            output=linear(f"{dense}.wo"),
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
    return Stack(
        heads=config["num_heads"],
        head_size=config["d_kv"],
        embedding=_embedding(tensors),
        positions=None,
        distance_bias=by_bucket[distance_buckets(len(by_bucket), reach, decoder)],
        layers=layers,
        final_norm=Norm(tensors[f"{side}.final_layer_norm.weight"]),
    )


def distance_buckets(count: int, reach: int, causal: bool) -> list[int]:
    return [_bucket(offset, count, reach, causal) for offset in range(-reach, reach + 1)]


def _bucket(offset: int, count: int, reach: int, causal: bool) -> int:
    """Near distances have a bucket each; far ones share buckets on a logarithmic scale."""
    if not causal:
        return _bucket(-abs(offset), count // 2, reach, True) + (count // 2 if offset > 0 else 0)
    distance, near = max(-offset, 0), count // 2
    if distance < near:
        return distance
    # The epsilon keeps a distance that lies exactly on a boundary from rounding down.
    return min(near + int(math.log(distance / near) / math.log(reach / near) * (count - near) + 1e-6), count - 1)
