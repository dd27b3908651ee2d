"""Drafts: references with and without their tags, other strings' references, and a real endpoint's."""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from sacrebleu.metrics.chrf import CHRF

from benchmarks import data
from phrasewright import Segment, Translation, Translator
from phrasewright.evaluation.constraints import placeholders_kept, tag_placement, tags_intact, without_tags


def translated(translator: Translator, segments: list[Segment], to: str = "de") -> list[Translation]:
    results = translator.translate_many(segments, to=to)
    return [each if isinstance(each, Translation) else Translation("", 0, (), ()) for each in results]


def summary(results: list[Translation], references: list[str]) -> str:
    score = CHRF().corpus_score([each.text for each in results], [references]).score
    outcomes = Counter(each.draft or "no draft" for each in results)
    return f"chrF {score:.1f}; " + ", ".join(f"{count} {name}" for name, count in outcomes.most_common())


def with_drafts(segments: list[Segment], drafts: list[str]) -> list[Segment]:
    return [replace(segment, draft=draft) for segment, draft in zip(segments, drafts, strict=True)]


def tags(translator: Translator, folder: Path, limit: int | None) -> None:
    for name in data.MARKUP_SETS:
        test = data.load(folder, name, limit)
        drafts = [without_tags(text).replace("&", "&amp;").replace("<", "&lt;") for text in test.references]
        results = translated(translator, with_drafts(test.segments, drafts))
        whole = sum(tags_intact(each.text, result.text) for each, result in zip(test.segments, results, strict=True))
        pairs = zip(test.references, results, strict=True)
        placed = [verdict for reference, result in pairs for verdict in tag_placement(reference, result.text)]
        print(f"{name}: {whole} of {len(results)} whole, {sum(placed)} of {len(placed)} tags on the right words")
        print(f"  {summary(results, test.references)}", flush=True)


def software(translator: Translator, folder: Path, limit: int | None) -> None:
    test = data.load(folder, "software", limit)
    half = len(test.references) // 2
    others = test.references[half:] + test.references[:half]
    for name, drafts in (("none", [""] * len(others)), ("references", test.references), ("other strings'", others)):
        results = translated(translator, with_drafts(test.segments, drafts))
        print(f"software, {name}: {summary(results, test.references)}", flush=True)


def endpoint(folder: Path, url: str, model: str) -> None:
    test = data.load(folder, "software", 200)
    for options in ({}, {"draft_url": url, "draft_model": model}):
        with Translator(**options) as translator:
            results = translated(translator, test.segments)
        pairs = zip(test.segments, results, strict=True)
        broken = sum(not all(placeholders_kept(segment.text, result.text)) for segment, result in pairs)
        print(f"{model if options else 'alone'}: {summary(results, test.references)}; {broken} broken", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--limit", type=int)
    parser.add_argument("--endpoint", nargs=2, metavar=("URL", "MODEL"), help="measure only this endpoint's drafts")
    arguments = parser.parse_args()
    if arguments.endpoint:
        endpoint(arguments.data, *arguments.endpoint)
        return
    with Translator() as translator:
        software(translator, arguments.data, arguments.limit)
        tags(translator, arguments.data, arguments.limit)


if __name__ == "__main__":
    main()
