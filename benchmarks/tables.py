"""Phrase tables: what a translation memory gives, and how learning, opening and searching a table scale."""

import argparse
import multiprocessing
import random
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import data
from benchmarks.isolated import peak_megabytes, processor
from benchmarks.paper import ours, report
from benchmarks.training import godot_split, phrasewright, write_pairs
from phrasewright import Segment, Translator
from phrasewright.bundle import Bundle
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.files.memories.corpora import Corpus, split_words
from phrasewright.resolve import resolve_model
from phrasewright_export.tables.counting import Limits, learned_phrases, write_table
from phrasewright_export.tables.extraction import AlignedPair, from_word_links
from phrasewright_export.tables.learning import add_table
from tests.servers import Triton

_PAPERS_SIZE = 3_500_000
_TARGETS_A_SOURCE = 5
_TUNED_ON = 200  # the first held-out strings


def memory(arguments: argparse.Namespace, scratch: Path) -> None:
    part, held_out = godot_split(arguments.data, scratch)
    phrasewright("table", part, "--to", "de", "--min-count", 1, "-o", scratch / "bundle")
    bundle, pairs = Bundle.open(scratch / "bundle"), held_out[_TUNED_ON:]
    sets = {
        "godot-editor, held out": data.EvaluationSet([Segment(s) for s, _ in pairs], [target for _, target in pairs]),
        "focus-ios": data.load(arguments.data, "focus-ios"),
    }
    for name, each in sets.items():
        systems = {kind: lambda kind=kind, s=each.segments: ours(bundle, s, "de", kind) for kind in ("model", "both")}
        report(name, each, systems, ["bleu", "chrf"])


def _learn(pairs_file: Path, scratch: Path) -> str:
    """With links along the diagonal, which cost nothing to find and give more phrase pairs than real ones do."""

    def aligned() -> Iterator[AlignedPair]:
        for pair in Corpus.find([str(pairs_file)], "en", "de"):
            source, target = map(split_words, pair)
            yield from_word_links(source, target, [(i, i * len(target) // len(source)) for i in range(len(source))])

    start = time.perf_counter()
    write_table(pairs_file.with_suffix(".sqlite"), learned_phrases(aligned(), Limits(), scratch), Limits())
    return f"| {pairs_file.name} | {time.perf_counter() - start:.1f} | {peak_megabytes():.0f} |"


def scaling(arguments: argparse.Namespace, scratch: Path) -> None:
    print("| Sentence pairs | Seconds | Peak MB |\n|---|---|---|")
    pairs = list(Corpus.find([str(arguments.data / "train" / "shippable")], "en", "de"))
    for count in (20_000, 200_000):
        write_pairs(scratch / str(count), data.spread(pairs, count))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            print(pool.submit(_learn, scratch / str(count), scratch).result(), flush=True)

    def word() -> str:
        return f"{sampler.getrandbits(48):x}"

    sampler, plain = random.Random(0), resolve_model(DEFAULT_MODEL)
    targets = (
        [(f"{word()} {word()}", 0.2, 5) for _ in range(_TARGETS_A_SOURCE)]
        for _ in range(_PAPERS_SIZE // _TARGETS_A_SOURCE)
    )
    add_table(plain, scratch / "large", ("en", "de"), lambda _: ((f"{word()} a", t) for t in targets), Limits())
    for label, folder, options in (
        ("no table", plain.folder, "model"),
        ("3.5 million pairs", scratch / "large", "both"),
    ):
        start = time.perf_counter()
        with Translator(folder) as translator:
            translator.translate("This sentence is the first.", to="de", options=options)
        print(f"From the bundle's folder to a first translation, {label}: {time.perf_counter() - start:.2f} s")


def engines(arguments: argparse.Namespace, scratch: Path) -> None:
    bundle, evaluation = resolve_model(arguments.model), data.load(arguments.data, arguments.set, arguments.sentences)
    print("| Engine | model, sentences/s | table | both |\n|---|---|---|---|")
    with Triton(scratch, bundle.folder / "models") as triton:
        for label, address in (("embedded", None), ("Triton", triton.address)):
            speeds = []
            with Translator(bundle.folder, triton=address) as translator:
                translator.translate(evaluation.segments[0], to=evaluation.to)
                for options in ("model", "table", "both"):
                    start = time.perf_counter()
                    count = len(list(translator.translate_many(evaluation.segments, to=evaluation.to, options=options)))
                    speeds.append(count / (time.perf_counter() - start))
            print(f"| {label} | {speeds[0]:.1f} | {speeds[1] / speeds[0]:.0%} | {speeds[2] / speeds[0]:.0%} |")


def main() -> None:
    parts = {"memory": memory, "scaling": scaling, "engines": engines}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", help="for engines: a bundle with a table")
    parser.add_argument("--set", default="newstest2014", help="for engines")
    parser.add_argument("--sentences", type=int, default=200, help="for engines")
    arguments = parser.parse_args()
    print(processor())
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))


if __name__ == "__main__":
    main()
