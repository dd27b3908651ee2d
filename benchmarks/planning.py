"""Planner codes: the paper's two tables on Multi30k, and the default model's alternatives."""

import argparse
import itertools
import random
from collections import Counter
from importlib import resources
from pathlib import Path
from statistics import mean

import sacrebleu
import torch
from sacrebleu.metrics.lib_ter import BeamEditDistance

from benchmarks.baselines.beam import best_lists
from benchmarks.data import load
from benchmarks.training import phrasewright, report
from phrasewright import Segment, Translator
from phrasewright.catalog import DEFAULT_MODEL
from phrasewright.files.memories.corpora import Corpus
from phrasewright.resolve import resolve_model
from phrasewright.search.planning import Plan, plan_name
from phrasewright_export.planning.learning import CodeSettings, SourceWords, batches_by_length, learn_codes
from phrasewright_export.planning.network import Coder
from phrasewright_export.planning.structure import Structure, Tagger

_SETTINGS = [(1, 4), (2, 2), (2, 4), (4, 2), (4, 4)]
# 1,100 tokens and the plans' own, so that a step sees as many sentences as one of the plain recipe.
_PLANNED_BATCH = 1310


def guessed(sources: list[list[str]], plans: list[list[Plan]]) -> float:
    """How often a classifier on a bag of source words gets the whole plan. Each list has training, then held-out."""
    words, classes = SourceWords(sources[0]), {plan: index for index, plan in enumerate(set(plans[0]))}
    training, held_out = ([torch.tensor(words.ids(text)) for text in texts] for texts in sources)
    torch.manual_seed(0)
    bags, output = torch.nn.EmbeddingBag(len(words), 64, mode="sum"), torch.nn.Linear(64, len(classes))
    bags.weight.data *= 0.05

    def logits(rows: list[torch.Tensor]) -> torch.Tensor:
        return output(bags(torch.cat(rows), torch.tensor([0, *itertools.accumulate(map(len, rows[:-1]))])).relu())

    optimizer = torch.optim.Adam([*bags.parameters(), *output.parameters()], 2e-3, fused=True)
    for batch in itertools.islice(batches_by_length([0] * len(training), 64, random.Random(0)), len(training) // 32):
        labels = torch.tensor([classes[plans[0][index]] for index in batch])
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(logits([training[index] for index in batch]), labels).backward()
        optimizer.step()
    return mean(
        guess == classes.get(plan) for guess, plan in zip(logits(held_out).argmax(1).tolist(), plans[1], strict=True)
    )


def codes(arguments: argparse.Namespace) -> None:
    parts = [list(Corpus.find([str(arguments.data / "multi30k" / name)], "de", "en")) for name in ("train", "val")]
    tagger, sources = Tagger("en"), [[source for source, _ in part] for part in parts]
    structures = [list(tagger.structures(target for _, target in part)) for part in parts]
    samples = [list(zip(*sides, strict=True)) for sides in zip(sources, structures, strict=True)]
    for length, values in _SETTINGS:
        coder, usage = learn_codes(*samples, CodeSettings(length, values))
        plans = [list(coder.plans(each)) for each in structures]
        print(
            f"N={length} K={values}: structure {usage.reconstructed:.0%}, code {guessed(sources, plans):.0%}, "
            f"commonest plan {usage.plans[0].share:.0%}, {len(usage.plans)} in use, {usage.bits:.1f} bits",
            flush=True,
        )


def bleu(arguments: argparse.Namespace) -> None:
    corpus, languages = arguments.data / "multi30k", ("--from", "de", "--to", "en")
    pairs = list(Corpus.find([str(corpus / "test_2016_flickr")], "de", "en"))
    for name, options in (("plain", []), ("planned", ["--plan", "--batch-tokens", _PLANNED_BATCH])):
        folder = arguments.folder / name
        phrasewright("train", corpus / "train", "--valid", corpus / "val", *languages, "-o", folder, *options)
        for beam in (1, 3, 5):
            report(f"{name}, beam {beam}", pairs, *languages, "--model", folder, "--beam", beam)
    print((arguments.folder / "planned" / "planner" / "plans.txt").read_text())


def distance(lists: list[list[Structure]]) -> float:
    """The mean edit distance between two structures of one list."""
    pairs = (pair for structures in lists for pair in itertools.combinations(structures, 2))
    return mean(BeamEditDistance(list(first))(list(second))[0] if first else len(second) for first, second in pairs)


def alternatives(arguments: argparse.Namespace) -> None:
    news, tagger = load(arguments.data, "newstest2013", arguments.limit), Tagger("de")
    with Translator() as translator:
        plain = [each.text for each in translator.translate_many(news.segments, to="de")]
        found = [each.alternatives for each in translator.translate_many(news.segments, to="de", plans=4)]
        last = [Segment(segment.text, plan=each[-1].plan) for segment, each in zip(news.segments, found, strict=True)]
        forced = [each.text for each in translator.translate_many(last, to="de")]
    texts = [[alternative.text for alternative in each] for each in found]
    beam = best_lists(resolve_model(DEFAULT_MODEL), news.segments, "de", 4, 4)

    def scores(outputs: list[str]) -> str:
        bleu, chrf = (
            score(outputs, [news.references]).score for score in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)
        )
        return f"BLEU {bleu:.1f}, chrF {chrf:.1f}, {mean(len(text.split()) for text in outputs):.1f} words"

    print(f"No plan: {scores(plain)}\nSentences by their number of alternatives: {dict(Counter(map(len, texts)))}")
    for name, lists in (("Plans", texts), ("Beam", beam)):
        firsts, lasts = [each[0] for each in lists], [each[-1] for each in lists]
        print(f"{name}: first {scores(firsts)}; last {scores(lasts)}")
        print(f"  BLEU of the last against the first: {sacrebleu.corpus_bleu(lasts, [firsts]).score:.1f}")
        print(f"  Distance between structures: {distance([list(tagger.structures(each)) for each in lists]):.2f}")
    coder = Coder.load(
        Path(str(resources.files("phrasewright_export.calibrations") / f"{DEFAULT_MODEL}.coder.safetensors"))
    )
    single = [alternative for each in found for alternative in each if len(alternative.plan.split()) == 1]
    encoded = map(plan_name, coder.plans(tagger.structures(alternative.text for alternative in single)))
    print(f"Plans recovered: {mean(plan == each.plan for plan, each in zip(encoded, single, strict=True)):.0%}")
    print(f"Forcing the last plan gives the same: {sum(a == b[-1] for a, b in zip(forced, texts, strict=True))}")
    if arguments.show:
        for segment, each in zip(news.segments, found, strict=True):
            print(segment.text, *(f"  {alternative.plan}  {alternative.text}" for alternative in each), sep="\n")


def main() -> None:
    experiments = {"codes": codes, "bleu": bleu, "alternatives": alternatives}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("experiment", choices=experiments)
    parser.add_argument("--folder", type=Path, default=Path("build/planning"), help="for the training runs")
    parser.add_argument("--limit", type=int, default=200)
    parser.add_argument("--show", action="store_true", help="print the alternatives")
    arguments = parser.parse_args()
    experiments[arguments.experiment](arguments)


if __name__ == "__main__":
    main()
