"""What a checkpoint needs beside its weights: alignment heads, the empty model's layer and lexicons."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from phrasewright.bundle import AlignmentHeads, Shape, file_sha256
from phrasewright.errors import ModelError, first_problem
from phrasewright.search.protocol import Floats
from phrasewright.storage import refuse_newer_format
from phrasewright_export.families.checkpoints import CALIBRATION_NAME
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.shipped import FOLDER

FORMAT_VERSION = 1


class Calibration(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    checkpoint_digest: str
    tokenizer_digest: str
    heads: AlignmentHeads
    empty_weights: list[float] = []  # with none, every word has the probability that the bias gives
    empty_bias: float = -0.85  # 0.3
    lexicons: dict[str, list[str]] = {}  # by target language
    spread: str | None = None  # a shipped file with the spread of the decoder's final states
    own_spread: list[float] = []  # the same as a lower triangle, row by row
    confidence: dict[str, list[float]] = {}  # by target language

    def as_json(self) -> str:
        """A later field is there only when it is set, since a bundle's name depends on these bytes."""
        return (
            self.model_dump_json(exclude={name for name in ("confidence", "own_spread") if not getattr(self, name)})
            + "\n"
        )


def head_mixes(heads: AlignmentHeads, shape: Shape) -> Floats:
    """[2, layers, heads]: each head's share in the link and in the look-ahead attention."""
    mixes = np.zeros((2, shape.layers, shape.heads), np.float32)
    for mix, chosen in zip(mixes, (heads.link, heads.ahead), strict=True):
        for layer, head, weight in chosen:
            mix[layer, head] = weight
        mix /= mix.sum()
    return mixes


def read_calibration(path: Path) -> Calibration:
    try:
        calibration = Calibration.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise ModelError(f"{path} is not a calibration: {first_problem(error)}") from error
    refuse_newer_format(path, calibration.format_version, FORMAT_VERSION, ModelError)
    return calibration


def known_calibration(folder: Path, checkpoint: Checkpoint) -> Calibration | None:
    """Return the one in the checkpoint's folder, or a shipped one. Either must be for these very weights."""
    own = [read_calibration(folder / CALIBRATION_NAME)] if (folder / CALIBRATION_NAME).exists() else []
    return next((known for known in (*own, *_shipped()) if known.checkpoint_digest == checkpoint.digest), None)


def bare_calibration(checkpoint: Checkpoint, heads: AlignmentHeads) -> Calibration:
    """Return a calibration with a constant price for omissions.

    A lexicon depends on the vocabulary alone, so a relative's will do.
    """
    digest = file_sha256(checkpoint.tokenizer_files[checkpoint.tokenizer.target])
    lexicons = next((shipped.lexicons for shipped in _shipped() if shipped.tokenizer_digest == digest), {})
    return Calibration(checkpoint_digest=checkpoint.digest, tokenizer_digest=digest, heads=heads, lexicons=lexicons)


def spread_of(calibration: Calibration, width: int) -> Floats | None:
    if calibration.spread:
        shipped = safetensors.numpy.load((FOLDER / Path(calibration.spread).name).read_bytes())
        return np.asarray(shipped["spread"], np.float32)
    if not calibration.own_spread:
        return None
    if len(calibration.own_spread) != width * (width + 1) // 2:
        raise ModelError(f"the calibration's own_spread does not fit a model of width {width}")
    spread = np.zeros((width, width), np.float32)
    spread[np.tril_indices(width)] = calibration.own_spread
    return spread


def _shipped() -> Iterator[Calibration]:
    for file in sorted(FOLDER.iterdir(), key=lambda file: file.name):
        if file.name.endswith(".json"):
            yield Calibration.model_validate_json(file.read_bytes())
