"""Describes a Marian checkpoint: an OPUS-MT model, or one from `phrasewright train`."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from phrasewright.bundle import Tokenizer
from phrasewright.errors import ModelError
from phrasewright.language.codes import ANY_LANGUAGE, LanguagePair, base_language, is_language_code, standard_tag
from phrasewright.search.protocol import Floats
from phrasewright.text.subwords import load_subwords
from phrasewright_export.families.fairseq_layers import activation_of, output_matrix, read_stack
from phrasewright_export.families.weights import (
    MASKED,
    Checkpoint,
    Linear,
    Stack,
)

_OWN_TAGS = {"pob": "pt-BR"}
_OPUS_NAME = re.compile(r"opus-mt-(?:tc-(?:bible-)?(?:big|base)-)?([A-Za-z_]+)-([A-Za-z_]+)")


def describe(folder: Path, config: dict[str, Any], tensors: dict[str, Floats], digest: str) -> Checkpoint:
    path = folder / "tokenizer_config.json"
    settings = json.loads(path.read_bytes()) if path.exists() else {}
    tokenizer = _tokenizer(config, settings)
    files = {name: folder / name for name in tokenizer.files}
    if missing := [name for name, file in files.items() if not file.is_file()]:
        raise ModelError(f"{folder}: no {missing[0]}; save the tokenizer beside the model")

    encoder, decoder = (_stack(tensors, config, side) for side in ("encoder", "decoder"))
    for subwords, stack in zip(load_subwords(folder, tokenizer), (encoder, decoder), strict=True):
        if len(subwords.pieces) > len(stack.embedding):
            raise ModelError(f"{folder}: the vocabulary has {len(subwords.pieces)} ids, but the model has fewer")
    output = output_matrix(tensors, config)
    bias = np.array(tensors.get("final_logits_bias", np.zeros(len(output))), np.float32).reshape(-1)
    if config.get("pad_token_id") not in (None, tokenizer.end_id):
        bias[config["pad_token_id"]] = MASKED
    return Checkpoint(
        digest=digest,
        activation=activation_of(folder, config, "gelu"),
        norm_epsilon=1e-5,
        norms_first=False,
        encoder_reads_target=False,
        encoder=encoder,
        decoder=decoder,
        output=Linear(output.T, bias),
        languages=_languages(folder, settings),
        tokenizer=tokenizer,
        tokenizer_files=files,
    )


def _tokenizer(config: dict[str, Any], settings: dict[str, Any]) -> Tokenizer:
    end = config.get("eos_token_id", 0)
    return Tokenizer(
        source="source.spm",
        target="target.spm",
        source_ids="vocab.json",
        target_ids="target_vocab.json" if settings.get("separate_vocabs") else "vocab.json",
        start_id=config["decoder_start_token_id"],
        end_id=end[0] if isinstance(end, list) else end,
    )


def _languages(folder: Path, settings: dict[str, Any]) -> list[LanguagePair]:
    """The tokenizer's settings name them, or else the folder does. `>>lang<<` tokens each select a target."""
    named = _OPUS_NAME.search(folder.resolve().as_posix())
    sources = _tags(settings.get("source_lang") or (named[1] if named else ""))
    ids = json.loads((folder / "vocab.json").read_bytes())
    targets: dict[str, list[int]] = {}
    for piece, token in ids.items():
        if code := re.fullmatch(r">>(\w+)<<", piece):
            targets.setdefault(_OWN_TAGS.get(code[1]) or standard_tag(code[1]), [token])
    targets = targets or {tag: [] for tag in _tags(settings.get("target_lang") or (named[2] if named else ""))}
    return [LanguagePair(source=s, target=target, prefix=prefix) for s in sources for target, prefix in targets.items()]


def _tags(codes: str) -> list[str]:
    """A three-letter code with no two-letter form may name a whole family, as `roa` and `mul` do."""
    if re.fullmatch(r"[a-z]{3}(?:_[a-z]{3})+", codes):  # a model's name joins them so, as in deu_eng_fra
        codes = codes.replace("_", "+")
    tags = [standard_tag(code) if is_language_code(code) else ANY_LANGUAGE for code in codes.split("+")]
    return tags if len(tags) > 1 or len(base_language(tags[0])) == 2 else [ANY_LANGUAGE]


def _stack(tensors: dict[str, Floats], config: dict[str, Any], side: str) -> Stack:
    usual = _sinusoids(config.get("max_position_embeddings", 1024), config["d_model"])
    return read_stack(tensors, config, side, tensors.get(f"model.{side}.embed_positions.weight", usual))


def _sinusoids(count: int, width: int) -> Floats:
    """All the sines come before all the cosines."""
    angles = np.arange(count)[:, None] / 10000 ** (np.arange(width) // 2 * 2 / width)
    return np.hstack([np.sin(angles[:, 0::2]), np.cos(angles[:, 1::2])]).astype(np.float32)
