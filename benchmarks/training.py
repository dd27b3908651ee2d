"""Training recipes, run through the commands as a user would. A recipe that was interrupted resumes."""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

import sacrebleu

from benchmarks.isolated import processor
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.files.memories.corpora import Corpus, Pair

_HELD_OUT = 800


def phrasewright(*arguments: object, lines: list[str] | None = None) -> list[str]:
    command = [sys.executable, "-m", "phrasewright", *map(str, arguments)]
    text = "".join(f"{line}\n" for line in lines or ())
    output = subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return output.removesuffix("\n").split("\n")


def report(name: str, pairs: list[Pair], *options: object) -> None:
    outputs = phrasewright("translate", *options, lines=[source for source, _ in pairs])
    references = [[target for _, target in pairs]]
    bleu, chrf = sacrebleu.corpus_bleu(outputs, references), sacrebleu.corpus_chrf(outputs, references)
    print(f"{name}: BLEU {bleu.score:.1f}, chrF {chrf.score:.1f} on {len(pairs)} lines", flush=True)


def timed_training(*arguments: object) -> None:
    start = time.perf_counter()
    phrasewright("train", *arguments)
    print(f"Training and export took {(time.perf_counter() - start) / 60:.0f} minutes", flush=True)


def multi30k(data: Path, folder: Path) -> None:
    corpus, languages = data / "multi30k", ("--from", "de", "--to", "en")
    timed_training(corpus / "train", "--valid", corpus / "val", *languages, "--preset", "small", "-o", folder)
    for name in ("val", "test_2016_flickr"):
        report(name, list(Corpus.find([str(corpus / name)], "de", "en")), *languages, "--model", folder)


def write_pairs(prefix: Path, pairs: list[Pair]) -> None:
    for side, language in enumerate(("en", "de")):
        prefix.with_suffix(f".{language}").write_text("".join(f"{pair[side]}\n" for pair in pairs), encoding="utf-8")


def godot_split(data: Path, folder: Path) -> tuple[Path, list[Pair]]:
    """The prefix of the part to learn from, and the held-out pairs. No source string is in both."""
    pairs = list(Corpus.find([str(data / "train" / "shippable" / "godot-editor")], "en", "de"))
    held_out = set(random.Random(0).sample(sorted({source for source, _ in pairs}), _HELD_OUT))
    folder.mkdir(parents=True, exist_ok=True)
    write_pairs(folder / "part", [pair for pair in pairs if pair[0] not in held_out])
    return folder / "part", [pair for pair in pairs if pair[0] in held_out]


def godot(data: Path, folder: Path) -> None:
    part, held_out = godot_split(data, folder)
    timed_training(part, "--to", "de", "--init", DEFAULT_MODEL, "--epochs", 1, "-o", folder / "tuned")
    report("before", held_out, "--to", "de")
    report("after", held_out, "--to", "de", "--model", folder / "tuned")


def main() -> None:
    recipes = {"multi30k": multi30k, "godot": godot}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("recipe", choices=recipes)
    parser.add_argument("folder", type=Path, help="for the run")
    arguments = parser.parse_args()
    print(processor())
    recipes[arguments.recipe](arguments.data, arguments.folder)


if __name__ == "__main__":
    main()
