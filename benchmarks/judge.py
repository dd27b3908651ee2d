"""What the judge keeps and drops, how well it links words, and how fast it is.

    python -m benchmarks.judge PROJECTS DATA

Each folder in PROJECTS is the checkout of an application that the judge was not tuned on.
"""

import argparse
import random
import re
import resource
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.checks import LANGUAGES
from benchmarks.drafts import tags, translated
from phrasewright import Segment, Translator
from phrasewright.evaluation.constraints import tag_placement, tags_intact, without_tags
from phrasewright.judge.links import links_between_words
from phrasewright.judge.model import Pair
from phrasewright.language.codes import base_language
from phrasewright.quality.prose import plain_prose
from phrasewright.routing import open_judge
from phrasewright_export.training.judge.batches import prose_pair
from phrasewright_export.training.judge.corpus import catalogues
from phrasewright_export.training.judge.negatives import cut_in_half, letters_of, near_sources


def cases(catalogue, place):
    """Yield a person's pair, and the wrong ones that can be made from it."""
    units = catalogue.units
    source, text = prose_pair(units[place])
    made = {"right": text, "cut": cut_in_half(text)}
    sources = [unit.segment.text for unit in units]
    for label, places in (("next", [place + 1]), ("near", near_sources(sources[place], sources, 1))):
        for other_source, other in (prose_pair(units[each]) for each in places):
            if letters_of(other_source) != letters_of(source) and letters_of(other) != letters_of(text):
                made[label] = other
    for label, each in made.items():
        if letters_of(source) and letters_of(each):
            yield label, Pair(plain_prose(source), plain_prose(each), ("en", catalogue.language))


def opinions(judge, found, most, is_wanted):
    """Return each opinion's confidence and whether it drops the text, by label and language."""
    places = defaultdict(list)
    for catalogue in found:
        for place, unit in enumerate(catalogue.units[:-1]):
            if base_language(catalogue.language) in LANGUAGES and is_wanted(unit.segment.text):
                places[base_language(catalogue.language)].append((catalogue, place))
    results = defaultdict(lambda: defaultdict(list))
    for language, candidates in sorted(places.items()):
        chosen = random.Random(0).sample(candidates, min(most, len(candidates)))
        labels, pairs = zip(*(case for each in chosen for case in cases(*each)), strict=True)
        for label, opinion in zip(labels, judge.opinions(pairs), strict=True):
            results[label][language].append((opinion.confidence, opinion.is_surely_wrong))
    return results


def report(results):
    pooled = {label: np.array([row for rows in each.values() for row in rows]) for label, each in results.items()}
    for label, rows in pooled.items():
        print(f"  {label}: {rows[:, 1].mean():.1%} of {len(rows):,} dropped, {(rows[:, 0] < 0.5).mean():.1%} doubtful")
    dropped = {language: np.mean([row[1] for row in rows]) for language, rows in results["right"].items()}
    worst = max(dropped, key=dropped.get)
    print(f"  of {len(dropped)} languages, {worst} loses most of people's texts: {dropped[worst]:.1%}")
    for share in (0.005, 0.0075, 0.01, 0.02):
        limit = np.quantile(pooled["right"][:, 0], share)
        found = ", ".join(f"{label} {(rows[:, 0] < limit).mean():.1%}" for label, rows in pooled.items())
        print(f"  under {limit:.3f}: {found}", flush=True)


def alignment_error_rate(judge, folder):
    english, french, gold = (
        (folder / f"align/hansards.{end}").read_text().splitlines() for end in ("en", "fr", "gold")
    )
    sentences = [(ours.split(), theirs.split()) for ours, theirs in zip(english, french, strict=True)]
    right = total = 0
    for links, line in zip(links_between_words(judge, sentences, ("en", "fr")), gold, strict=True):
        possible = {tuple(map(int, re.split(r"\D", each))) for each in line.split()}
        sure = {tuple(map(int, each.split("-"))) for each in line.split() if "-" in each}
        right += len(sure.intersection(links)) + len(possible.intersection(links))
        total += len(links) + len(sure)
    print(f"hansards: alignment error rate {1 - right / total:.1%}", flush=True)


def tags_in(translator, found, language):
    """Take the tags out of people's translations, and have them put back."""
    units = [unit for each in found if base_language(each.language) == language for unit in each.units]
    pairs = {
        unit.segment.text: unit.existing
        for unit in units
        if re.search(r"\w.*<(\w+)[^>]*>.*\w.*</\1>", unit.segment.text)
    }
    pairs = {source: text for source, text in pairs.items() if tags_intact(source, text) and "plural," not in source}
    segments = [Segment(source, "html", draft=without_tags(text)) for source, text in pairs.items()]
    results = translated(translator, segments, language)
    whole = sum(tags_intact(source, result.text) for source, result in zip(pairs, results, strict=True))
    placed = [
        each for text, result in zip(pairs.values(), results, strict=True) for each in tag_placement(text, result.text)
    ]
    print(
        f"{language}: {whole} of {len(pairs)} whole, {sum(placed)} of {len(placed)} tags on the right words", flush=True
    )


def speed(judge, folder):
    test = data.load(folder, "software", 1000)
    texts = zip(test.segments, test.references, strict=True)
    start = time.process_time()
    list(judge.opinions([Pair(plain_prose(each.text), plain_prose(text), ("en", "de")) for each, text in texts]))
    judging = time.process_time() - start
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    with Translator(threads=1) as translator:
        translator.translate("Ready", to="de")
        start = time.process_time()
        translated(translator, test.segments)
        print(f"judging is {(time.process_time() - start) / judging:.1f} times as fast as translating", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("--most", type=int, default=300, help="strings of each language")
    parser.add_argument("--only", choices=("speed", "verdicts", "links"))
    arguments = parser.parse_args()
    judge = open_judge()
    if arguments.only in (None, "speed"):
        speed(judge, arguments.data)
    found = [] if arguments.only == "speed" else list(catalogues(arguments.projects))
    if arguments.only in (None, "verdicts"):
        print("Three words or more:")
        report(opinions(judge, found, arguments.most, lambda source: len(source.split()) > 2))
        print("One or two words:")
        report(opinions(judge, found, arguments.most // 2, lambda source: len(source.split()) <= 2))
    if arguments.only in (None, "links"):
        alignment_error_rate(judge, arguments.data)
        with Translator(draft_only=True) as translator:
            tags(translator, arguments.data, 300)
            for language in ("ja", "ru", "ar"):
                tags_in(translator, found, language)


if __name__ == "__main__":
    main()
