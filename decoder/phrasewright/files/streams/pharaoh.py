"""Word links in Pharaoh format, as GIZA++'s converters, fast_align and eflomal write them: `0-0 1-2`, source first."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from phrasewright.alignment.links import Links
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus, split_words, text_lines

_LINK = re.compile(r"(\d{1,9})-(\d{1,9})")


def parse_links(line: str) -> Links:
    links = []
    for text in line.split():
        link = _LINK.fullmatch(text)
        if not link:
            raise InputError(f"{text[:30]!r} is not a link such as 0-2")
        links.append((int(link[1]), int(link[2])))
    return links


def parse_gold_links(line: str) -> tuple[set[tuple[int, int]], set[tuple[int, int]]]:
    """Return the sure links, and those marked as only possible: `0p2` or `0?2`."""
    sure = set(parse_links(" ".join(text for text in line.split() if "-" in text)))
    return sure, set(parse_links(re.sub(r"(?<=\d)[pP?](?=\d)", "-", line))) - sure


def linked_pairs(corpus: Corpus, paths: Sequence[Path]) -> Iterator[tuple[list[str], list[str], Links]]:
    """Yield each pair's words and links. The files hold one line for each pair, in the corpus's order."""
    pairs, lines = sum(1 for _ in corpus), sum(1 for path in paths for _ in text_lines(path))
    if pairs != lines:
        raise InputError(f"the corpus has {pairs} pairs, but {', '.join(map(str, paths))} has {lines} lines")
    numbered = ((path, number, line) for path in paths for number, line in enumerate(text_lines(path), 1))
    for pair, (path, number, line) in zip(corpus, numbered, strict=True):
        source, target = map(split_words, pair)
        try:
            links = parse_links(line)
            if outside := [(i, j) for i, j in links if i >= len(source) or j >= len(target)]:
                raise InputError(
                    f"link {outside[0][0]}-{outside[0][1]} is outside a pair of {len(source)} and {len(target)} words; "
                    "links count words between spaces, from 0, source first"
                )
        except InputError as error:
            raise InputError(f"{path}: line {number}: {error}") from error
        yield source, target, links
