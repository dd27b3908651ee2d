"""Counts phrase pairs into a table. They are spread over files by source, so memory holds only a share at a time."""

import json
import sqlite3
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.text.phrase_table import SCHEMA, source_key
from phrasewright_export.tables.extraction import AlignedPair, consistent_spans

_SHARDS = 128

Entry = tuple[str, float, int]  # a target, its probability and its count
Phrases = Iterable[tuple[str, list[Entry]]]


@dataclass(frozen=True)
class Limits:
    """The defaults are the paper's."""

    min_count: int = 5
    max_targets: int = 30
    max_words: int = 5
    insertion_threshold: float = 0.2
    max_insertions: int = 50


def learned_phrases(pairs: Iterable[AlignedPair], limits: Limits, scratch: Path) -> Phrases:
    seen, unlinked = Counter[str](), Counter[str]()

    def extracted() -> Iterator[tuple[str, str, float]]:
        for pair in pairs:
            linked, words = {j for _, j in pair.links}, [word.lstrip() for word in pair.source]
            seen.update(word.lstrip() for word in pair.target)
            unlinked.update(word.lstrip() for j, word in enumerate(pair.target) if j not in linked)
            for source, target in consistent_spans(len(pair.source), len(pair.target), pair.links, limits.max_words):
                text = "".join(pair.target[target.start : target.stop]).lstrip()
                yield source_key(words[source.start : source.stop]), text, 1

    for source, counts in grouped(extracted(), scratch):
        total = sum(counts.values())
        yield source, [(text, count / total, int(count)) for text, count in counts.items()]
    likely = [
        (word, count) for word, count in unlinked.most_common() if count / seen[word] > limits.insertion_threshold
    ]
    yield "", [(word, count / unlinked.total(), count) for word, count in likely]


def grouped(pairs: Iterable[tuple[str, str, float]], scratch: Path) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield each source with the summed weight of each of its targets. No text holds a tab or a line break."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        paths = [Path(folder) / str(shard) for shard in range(_SHARDS)]
        with ExitStack() as stack:
            files = [stack.enter_context(path.open("wb")) for path in paths]
            for source, target, weight in pairs:
                key = source.encode()
                files[zlib.crc32(key) % _SHARDS].write(b"%b\t%b\t%g\n" % (key, target.encode(), weight))
        for path in paths:
            sums: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
            with path.open("rb") as file:
                for line, count in Counter(file).items():
                    source, target, number = line.decode().split("\t")
                    sums[source][target] += count * float(number)
            path.unlink()
            yield from sums.items()


def write_table(path: Path, phrases: Phrases, limits: Limits) -> int:
    """Returns the number of phrase pairs kept."""
    pairs = longest = 0
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000; {SCHEMA}")
        for source, entries in phrases:
            frequent = [entry for entry in entries if entry[2] >= limits.min_count]
            frequent.sort(key=lambda entry: (-entry[1], entry[0]))
            if kept := frequent[: limits.max_targets if source else limits.max_insertions]:
                text = json.dumps([(t, round(p, 4), n) for t, p, n in kept], ensure_ascii=False, separators=(",", ":"))
                connection.execute("INSERT INTO phrases VALUES (?, ?)", (source, text))
                pairs, longest = pairs + len(kept) * bool(source), max(longest, len(source.split()))
        connection.execute("INSERT INTO facts VALUES (?)", (longest,))
    if not pairs:
        raise InputError(f"no phrase pair was seen {limits.min_count} times or more; lower --min-count")
    return pairs


def stored_phrases(path: Path) -> Phrases:
    with closing(sqlite3.connect(path)) as connection:
        for source, targets in connection.execute("SELECT source, targets FROM phrases"):
            yield source, json.loads(targets)
