"""Learns the default model's update to t5-small from a data folder. Run it again to go on after an interruption."""

import argparse
import json
import logging
import random
from pathlib import Path

import torch
from safetensors.torch import load_file

from phrasewright.machine import usable_cores
from phrasewright.search.vocabulary import Vocabulary
from phrasewright.text.direction import Direction
from phrasewright.text.subwords import Subwords
from phrasewright_export.families.checkpoints import fetch_checkpoint, load_checkpoint
from phrasewright_export.families.update import NEW_ROWS, Additions, Update
from phrasewright_export.training.software.batches import Batches
from phrasewright_export.training.software.fit import Fit
from phrasewright_export.training.software.mixture import HELD_OUT, Lesson, choose_lessons, read_projects
from phrasewright_export.training.software.packed_t5 import PackedT5

BASE = "google-t5/t5-small"
ADDITIONS = Additions(
    first_token=32009,
    controls=["informal", "example"],
    letters="ÄÖœÀÊȘȚïëÈÇÂŒĂ",
    prefixes={"de": "German: ", "fr": "French: ", "ro": "Romania: "},
)
_CONTROLS_START_AS = ["du", "|"]


def starting_model(folder: Path) -> PackedT5:
    """A new letter starts near the unknown token, which the base model writes in its place."""
    weights, config = load_file(folder / "model.safetensors"), json.loads((folder / "config.json").read_bytes())
    weights = {name: tensor for name, tensor in weights.items() if "EncDecAttention.relative" not in name}
    table, encode = weights["shared.weight"], Subwords(folder / "spiece.model").encode
    controls = [table[encode(word)[-1]] for word in _CONTROLS_START_AS]
    letters = [0.9 * table[2] + 0.3 * table[encode(letter.lower(), False)[-1]] for letter in ADDITIONS.letters]
    weights[NEW_ROWS] = torch.stack([*controls, *letters])
    for name, tensor in weights.items():
        tensor.requires_grad_(name != "shared.weight")
    return PackedT5(weights, ADDITIONS.tokens, config["num_heads"], config["num_layers"])


def start_from(model: PackedT5, update: Update) -> None:
    merged = update.merged_into({name: tensor.detach().numpy() for name, tensor in model.weights.items()})
    for name, tensor in model.weights.items():
        tensor.data = torch.tensor(merged[name])


def directions(folder: Path, work: Path) -> dict[str, Direction]:
    (work / "spiece.model").write_bytes(ADDITIONS.tokenizer((folder / "spiece.model").read_bytes()))
    subwords = Subwords(work / "spiece.model")
    vocabulary = Vocabulary(subwords.pieces, 0, 1)
    return {
        language: Direction("en", language, list(subwords.encode(prefix)), subwords, subwords, vocabulary)
        for language, prefix in ADDITIONS.prefixes.items()
    }


def held_out(data: Path, language: str) -> list[Lesson]:
    pairs = [pair for name, pairs in read_projects(data, language).items() if name in HELD_OUT for pair in pairs]
    return [Lesson(language, *pair) for pair in random.Random(0).sample(pairs, min(len(pairs), 150))]


def as_update(model: PackedT5, folder: Path, strength: float) -> Update:
    start = starting_model(folder).weights
    differences = {
        name: (tensor - start[name]).detach() for name, tensor in model.weights.items() if tensor.requires_grad
    }
    matrices = {name: (strength * d).numpy() for name, d in differences.items() if d.dim() == 2 and min(d.shape) > 100}
    whole = {
        name: (start[name].detach() + strength * d).numpy() for name, d in differences.items() if name not in matrices
    }
    return Update.encode(matrices, whole, base=BASE, base_digest=load_checkpoint(folder).digest, additions=ADDITIONS)


def main() -> None:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("data", type=Path, help="has software/train and train/shippable, -fr and -ro")
    parser.add_argument("output", type=Path, help="NAME.update.safetensors")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the state")
    parser.add_argument("--minutes", type=float, default=110, help="(default: %(default)s)")
    parser.add_argument("--scale", type=float, default=1.0, help="times the usual amount of text")
    parser.add_argument("--strength", type=float, default=1.0, help="times the learned change")
    parser.add_argument("--init", type=Path, help="an update to go on from, in a further stage")
    parser.add_argument("--pace", type=float, default=1.0, help="times the usual learning rate")
    parser.add_argument("--seed", type=int, default=0, help="chooses the text; give each stage another")
    parser.add_argument("--threads", type=int, default=usable_cores())
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)

    arguments.work.mkdir(parents=True, exist_ok=True)
    folder = fetch_checkpoint(BASE)
    lessons = choose_lessons(arguments.data, BASE, arguments.work, arguments.scale, arguments.seed)
    controls = dict(zip(ADDITIONS.controls, ADDITIONS.tokens, strict=False))
    batches, model = Batches(lessons, directions(folder, arguments.work), controls), starting_model(folder)
    if arguments.init:
        start_from(model, Update.load(arguments.init))
    validation = {
        to: [batch for _, batch in batches.of(held_out(arguments.data, to), None)] for to in ADDITIONS.prefixes
    }
    Fit(model, batches, lessons, arguments.minutes, arguments.pace, arguments.work / "state.safetensors").run(
        arguments.threads, validation
    )
    as_update(model, folder, arguments.strength).save(arguments.output)


if __name__ == "__main__":
    main()
