"""Reads a Moses phrase table: `source ||| target ||| scores ||| links ||| counts`."""

import html
from collections.abc import Iterator
from pathlib import Path

import regex

from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import text_lines
from phrasewright.text.phrase_table import source_key
from phrasewright.text.read.words import word_tokens
from phrasewright_export.tables.counting import Limits, Phrases, grouped

# Spaces that Moses's tokenizer put in.
_ADDED_SPACE = regex.compile(r" (?=[.,;:!?)\]%](?: |$)|'\p{L})|(?<=[(\[]|\p{L}') ")
_DIRECT_PROBABILITY = 2  # of the usual four or five scores


def moses_phrases(path: Path, limits: Limits, scratch: Path) -> Phrases:
    """A line that gives no count is taken to be frequent enough."""

    def frequent() -> Iterator[tuple[str, str, float]]:
        for number, line in enumerate(text_lines(path), 1):
            if line.strip():
                try:
                    source, target, probability, count = _parse(line)
                except (ValueError, IndexError) as error:
                    raise InputError(f"{path}: line {number}: expected source ||| target ||| scores") from error
                if source and target and (count is None or count >= limits.min_count):
                    yield source, target, probability

    for source, targets in grouped(frequent(), scratch):
        yield source, [(text, min(probability, 1.0), limits.min_count) for text, probability in targets.items()]


def _parse(line: str) -> tuple[str, str, float, float | None]:
    fields = line.split("|||")
    source, target = (html.unescape(" ".join(field.split())).replace(" @-@ ", "-") for field in fields[:2])
    scores = [float(score) for score in fields[2].split()]
    probability = scores[_DIRECT_PROBABILITY if len(scores) > _DIRECT_PROBABILITY else 0]
    if not 0 <= probability <= 1:
        raise ValueError(probability)
    counts = fields[4].split() if len(fields) > 4 else []
    target = _ADDED_SPACE.sub("", " ".join(target.split()))
    return source_key(word_tokens(source)), target, probability, float(counts[2]) if len(counts) > 2 else None
