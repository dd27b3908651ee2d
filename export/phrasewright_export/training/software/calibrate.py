"""Learns the default model's alignment, empty layer, first pass and confidence anew, and writes them beside it."""

import argparse
import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.files.memories.corpora import Corpus, Pair
from phrasewright_export.calibrating.calibrate import calibrate_on_corpus
from phrasewright_export.calibrating.confidence_weights import fit_confidence
from phrasewright_export.families.calibration import Calibration, read_calibration, spread_of
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.shipped import FOLDER
from phrasewright_export.training.software.mixture import HELD_OUT, SHARES, read_projects

_PAIRS, _CONFIDENCE_PAIRS = 2400, 3000


def _as_part(pairs: Iterable[Pair], prefix: Path, language: str) -> tuple[Path, ...]:
    files = prefix.with_suffix(".en"), prefix.with_suffix(f".{language}")
    for file, side in zip(files, zip(*pairs, strict=True), strict=True):
        file.write_text("".join(" ".join(text.split()) + "\n" for text in side), encoding="utf-8")
    return files


def _mixed_corpus(data: Path, scratch: Path) -> Corpus:
    """A sample takes as much from each part."""
    running = Corpus.find([str(data / "train" / "shippable")], "en", "de")
    kinds = {"software": [pair for pairs in read_projects(data, "de").values() for pair in pairs]}
    for kind in ("tatoeba", "europarl"):
        kinds[kind] = list(Corpus(tuple(part for part in running.parts if kind in part[0].name), "en", "de"))
    return Corpus(tuple(_as_part(pairs, scratch / kind, "de") for kind, pairs in kinds.items()), "en", "de")


def _with_spread_in_a_file(calibration: Calibration, checkpoint: Checkpoint) -> Calibration:
    if (spread := spread_of(calibration, checkpoint.shape.width)) is None:
        return calibration
    file = FOLDER / f"{DEFAULT_MODEL}.spread.safetensors"
    # T5's final norm fixes the scale, so it need not be stored.
    save_file({"spread": (spread / np.abs(spread).max()).astype(np.float16)}, file)
    return calibration.model_copy(update={"spread": file.name, "own_spread": []})


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.calibrate", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that the model was trained on")
    data = parser.parse_args().data
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")

    checkpoint = load_checkpoint(fetch_checkpoint(DEFAULT_MODEL))
    heads = read_calibration(FOLDER / "t5-small.json").heads
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        corpus = _mixed_corpus(data, scratch)
        calibration = calibrate_on_corpus(checkpoint, DEFAULT_MODEL, corpus, scratch, _PAIRS, heads)
        calibration = _with_spread_in_a_file(calibration, checkpoint)
        for language in SHARES:
            (own := scratch / language).mkdir()
            pairs = (
                pair for name, pairs in read_projects(data, language).items() if name in HELD_OUT for pair in pairs
            )
            corpus = Corpus((_as_part(pairs, own / "held-out", language),), "en", language)
            calibration = fit_confidence(checkpoint, calibration, corpus, own, _CONFIDENCE_PAIRS, "int8")
    (FOLDER / f"{DEFAULT_MODEL}.json").write_text(calibration.as_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
