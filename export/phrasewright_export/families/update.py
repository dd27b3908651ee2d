"""An update is a fine-tuned T5, stored as its quantized difference from a published one. Merging needs no torch."""

import hashlib
import json
import lzma
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from sentencepiece import SentencePieceProcessor

from phrasewright.errors import ModelError
from phrasewright.search.protocol import Floats
from phrasewright.storage import refuse_newer_format

FORMAT_VERSION = 1
NEW_ROWS = "new_rows"  # the embeddings of the tokens that an update adds

_STEP = 0.5  # of a difference's typical size, which costs about 3.1 bits a weight
_RARE_LETTER_SCORE = -14.0
_NORMAL, _CONTROL = 1, 3


def packed_difference(name: str, difference: Floats, step: float = _STEP) -> dict[str, NDArray[Any]]:
    columns = np.sqrt(np.square(difference).mean(axis=0, keepdims=True)) + 1e-12
    rows = step * np.sqrt(np.square(difference / columns).mean(axis=1, keepdims=True)) + 1e-12
    levels = np.rint(difference / columns / rows).clip(-127, 127).astype(np.int8)
    # Nothing repeats, so this only codes each level by its frequency.
    filters = [{"id": lzma.FILTER_LZMA2, "lc": 0, "pb": 0, "dict_size": 4096}]
    packed = np.frombuffer(lzma.compress(levels.tobytes(), filters=filters), np.uint8)
    return {f"{name}.levels": packed, f"{name}.rows": rows, f"{name}.columns": columns}


def unpacked_difference(name: str, tensors: dict[str, NDArray[Any]]) -> Floats:
    rows, columns = tensors[f"{name}.rows"], tensors[f"{name}.columns"]
    levels = np.frombuffer(lzma.decompress(tensors[f"{name}.levels"].tobytes()), np.int8)
    difference: Floats = levels.reshape(rows.size, columns.size) * rows * columns
    return difference


def _piece(text: str, kind: int) -> bytes:
    """Return one more entry of a SentencePiece model, in protobuf's encoding. Its own classes need a newer protobuf."""
    spelled = text.encode()
    fields = b"\x0a%c%b\x15%b\x18%c" % (len(spelled), spelled, struct.pack("<f", _RARE_LETTER_SCORE), kind)
    return b"\x0a%c%b" % (len(fields), fields)


class Additions(BaseModel, frozen=True):
    """What an update changes beside the weights."""

    first_token: int  # of the new ones; those before it stay free
    controls: list[str]  # the names of tokens that no text is ever cut into
    letters: str
    prefixes: dict[str, str]  # by target language

    @property
    def tokens(self) -> range:
        return range(self.first_token, self.first_token + len(self.controls) + len(self.letters))

    def tokenizer(self, base: bytes) -> bytes:
        spare = [f"spare{token}" for token in range(len(SentencePieceProcessor(model_proto=base)), self.first_token)]
        controls = (_piece(f"<{name}>", _CONTROL) for name in (*spare, *self.controls))
        return b"".join([base, *controls, *(_piece(letter, _NORMAL) for letter in self.letters)])

    def tasks(self) -> dict[str, dict[str, Any]]:
        """Return the tasks for `task_specific_params` in config.json."""
        controls = dict(zip(self.controls, self.tokens, strict=False))
        return {f"translation_en_to_{to}": {"prefix": text, "controls": controls} for to, text in self.prefixes.items()}


@dataclass(frozen=True)
class Update:
    """A matrix has `NAME.levels` (LZMA of int8), `.rows` and `.columns`, whose product is its difference.

    Any other tensor is whole.
    """

    base: str  # a hub name
    base_digest: str
    additions: Additions
    tensors: dict[str, NDArray[Any]]

    @classmethod
    def encode(cls, differences: dict[str, Floats], whole: dict[str, Floats], **fields: Any) -> "Update":
        tensors: dict[str, NDArray[Any]] = dict(whole)
        for name, difference in differences.items():
            tensors |= packed_difference(name, difference)
        return cls(tensors=tensors, **fields)

    def save(self, path: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, "base": self.base, "base_digest": self.base_digest}
        save_file(self.tensors, path, {"update": json.dumps(fields | {"additions": self.additions.model_dump()})})

    @classmethod
    def load(cls, path: Path) -> "Update":
        try:
            with safe_open(path, "np") as file:
                fields = json.loads(file.metadata()["update"])
                refuse_newer_format(path, fields["format_version"], FORMAT_VERSION, ModelError)
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            return cls(fields["base"], fields["base_digest"], Additions.model_validate(fields["additions"]), tensors)
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path} is damaged, or is no update: {error}") from error

    @property
    def digest(self) -> str:
        """Of the merged weights."""
        digest = hashlib.sha256(self.base_digest.encode())
        for name in sorted(self.tensors):
            digest.update(self.tensors[name].tobytes())
        return digest.hexdigest()

    def merged_into(self, base: dict[str, Floats]) -> dict[str, Floats]:
        merged = {name: self.tensors.get(name, tensor) for name, tensor in base.items()}
        for name, tensor in base.items():
            if f"{name}.levels" in self.tensors:
                merged[name] = tensor + unpacked_difference(name, self.tensors)
        merged["shared.weight"] = merged["shared.weight"].copy()
        merged["shared.weight"][self.additions.tokens] = self.tensors[NEW_ROWS]
        return merged
