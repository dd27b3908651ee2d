"""Score translations, or word links, against a reference. Prints one JSON object."""

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import TypeVar, get_args

from phrasewright.cli.arguments import add_languages
from phrasewright.errors import InputError
from phrasewright.evaluation.constraints import count_words, without_tags
from phrasewright.files.memories.corpora import text_lines
from phrasewright.files.streams.jsonl import parse_segment
from phrasewright.files.streams.pharaoh import parse_gold_links, parse_links
from phrasewright.files.terms.glossaries import read_glossary
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.segments import Markup, Segment, Term

T = TypeVar("T")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Files hold one segment a line, or, if their names end in .jsonl, what `translate --jsonl` uses."
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="the translations, or the links, to judge")
    parser.add_argument("reference", type=Path, metavar="REFERENCE")
    add_languages(parser, required=False)
    parser.add_argument("--source-file", type=Path, metavar="FILE", help="to judge tags, placeholders and terms too")
    parser.add_argument(
        "--markup",
        type=str.lower,
        choices=get_args(Markup),
        default="text",
        help="how to read the tags (default: text)",
    )
    parser.add_argument("--glossary", metavar="FILE", help="judge the use of these terms")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="other translations, to compare BLEU with")
    parser.add_argument("--links", action="store_true", help="both files hold links; the reference's ipj are possible")


def run(arguments: argparse.Namespace) -> int:
    from phrasewright.evaluation import scores

    if arguments.links:
        gold = _read(arguments.reference, parse_gold_links)
        if not any(any(each) for each in gold):
            raise InputError(f"{arguments.reference} has no links")
        found = _read(arguments.output, lambda line: set(parse_links(line)), len(gold))
        print(json.dumps({"alignment_error_rate": round(scores.alignment_error_rate(found, gold), 2)}))
        return 0
    if arguments.glossary and not arguments.source_file:
        raise InputError("--glossary needs --source-file")

    def texts(path: Path, count: int | None = None) -> list[str]:
        return [segment.text for segment in _segments(path, arguments.markup, count)]

    references, language = texts(arguments.reference), arguments.to or ""
    if not references:
        raise InputError(f"{arguments.reference} is empty")
    outputs, sources = texts(arguments.output, len(references)), [Segment("", arguments.markup)] * len(references)
    if arguments.source_file:
        sources = _segments(arguments.source_file, arguments.markup, len(references))
    if arguments.glossary:
        glossary = read_glossary(arguments.glossary, source=arguments.source or "en", to=arguments.to)
        sources = [_with_terms(segment, glossary) for segment in sources]
    report: dict[str, object] = {
        name: asdict(value) if isinstance(value, scores.Share) else round(value, 2)
        for name, value in scores.score(sources, references, outputs, language).items()
        if arguments.source_file or name != "tags_intact"
    }
    if arguments.baseline:
        sides = (scores.plain(sources, side) for side in (outputs, texts(arguments.baseline, len(outputs)), references))
        ours, theirs, wanted = sides
        report["baseline_bleu"] = round(scores.bleu(theirs, wanted, language), 2)
        report["bleu_gain_interval"] = [
            round(end, 2) for end in scores.bleu_gain_interval(ours, theirs, wanted, language)
        ]
    print(json.dumps(report))
    return 0


def _with_terms(segment: Segment, glossary: Glossary) -> Segment:
    """Return the entries that occur in the segment, other than inside a longer one."""
    text = segment.text if segment.markup == "text" else without_tags(segment.text)
    terms: list[Term] = []
    entries = glossary.terms_for(segment)
    for source in sorted({entry[0] for entry in entries}, key=len, reverse=True):
        searched = text if source != source.lower() else text.lower()
        if count_words(source, searched) > sum(count_words(source, longer.lower()) for longer in {t[0] for t in terms}):
            terms += [entry for entry in entries if entry[0] == source]
    return replace(segment, terms=terms)


def _segments(path: Path, markup: Markup, count: int | None) -> list[Segment]:
    is_jsonl = ".jsonl" in path.name.lower()
    return _read(path, partial(parse_segment if is_jsonl else Segment, markup=markup), count)


def _read(path: Path, parse: Callable[[str], T], count: int | None = None) -> list[T]:
    records = []
    for number, line in enumerate(text_lines(path), 1):
        try:
            records.append(parse(line))
        except InputError as error:
            raise InputError(f"{path}: line {number}: {error}") from error
    if count is not None and len(records) != count:
        raise InputError(f"{path} has {len(records)} lines, but the reference has {count}")
    return records
