"""A corpus as token ids on disk, so that it need not fit in memory, and its division into batches."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import accumulate, repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from phrasewright.alignment.links import Links
from phrasewright.text.subwords import load_subwords
from phrasewright_export.families.weights import Checkpoint

log = logging.getLogger("phrasewright")

Ids = NDArray[np.int32]
Indices = NDArray[np.int64]
LinkedPair = tuple[Sequence[str], Sequence[str], Links]

_FIELDS = ("source", "target", "links")
_BATCHES_SORTED_TOGETHER = 100


@dataclass(frozen=True)
class Example:
    source: Ids  # with the prefix and the end token
    target: Ids  # with the end token
    links: Ids  # [links, 2]: a source token's place, and a target token's

    def after(self, opening: list[int]) -> "Example":
        target = np.concatenate([np.array(opening, np.int32), self.target])
        return Example(self.source, target, self.links + np.array([0, len(opening)], np.int32))


def encoder_for(folder: Path, checkpoint: Checkpoint, prefix: list[int]) -> Callable[[LinkedPair], Example]:
    source_subwords, target_subwords = load_subwords(folder, checkpoint.tokenizer)
    end = checkpoint.tokenizer.end_id

    def encode(pair: LinkedPair) -> Example:
        source = [source_subwords.encode(word) for word in pair[0]]
        target = [target_subwords.encode(word) for word in pair[1]]
        starts = list(accumulate(map(len, source), initial=len(prefix))), list(accumulate(map(len, target), initial=0))
        links = [
            (first, second)
            for i, j in pair[2]
            for first in range(starts[0][i], starts[0][i + 1])
            for second in range(starts[1][j], starts[1][j + 1])
        ]
        return Example(
            np.array([*prefix, *(token for word in source for token in word), end], np.int32),
            np.array([*(token for word in target for token in word), end], np.int32),
            np.array(links, np.int32).reshape(-1, 2),
        )

    return encode


def write_examples(
    folder: Path,
    pairs: Iterable[LinkedPair],
    encode: Callable[[LinkedPair], Example],
    max_length: int,
    openings: Iterable[list[int]] | None = None,
) -> int:
    """`openings` has the tokens to put before each target. Returns how many pairs were kept."""
    folder.mkdir()
    counts = Counter[str]()
    with ExitStack() as stack:
        files = [stack.enter_context((folder / name).open("wb")) for name in (*_FIELDS, "sizes")]
        opened = zip(pairs, repeat([]) if openings is None else openings, strict=False)
        for pair, opening in tqdm(opened, "Encoding", unit=" pairs", leave=False, disable=None):
            if not pair[0] or not pair[1]:
                counts["empty"] += 1
                continue
            example = encode(pair).after(opening) if max(len(pair[0]), len(pair[1])) < max_length else None
            if not example or max(len(example.source), len(example.target)) > max_length:
                counts["overlong"] += 1
                continue
            counts["kept"] += 1
            arrays = [example.source, example.target, example.links]
            for file, array in zip(files, [*arrays, np.array([a.size for a in arrays], np.int32)], strict=True):
                file.write(array.tobytes())
    log.info(
        "%s: %d pairs kept; dropped %d with an empty side and %d of over %d subwords",
        *(folder.name.capitalize(), counts["kept"], counts["empty"], counts["overlong"], max_length),
    )
    return counts["kept"]


class Examples:
    """Only each pair's sizes and offsets are held in memory."""

    def __init__(self, folder: Path) -> None:
        self.sizes: Ids = np.fromfile(folder / "sizes", np.int32).reshape(-1, len(_FIELDS))
        self._ends = self.sizes.cumsum(axis=0, dtype=np.int64)
        self._arrays = [
            np.memmap(folder / name, np.int32, "r") if size else np.zeros(0, np.int32)
            for name, size in zip(_FIELDS, self._ends[-1], strict=True)
        ]

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, index: int) -> Example:
        spans = zip(self._arrays, self._ends[index], self.sizes[index], strict=True)
        source, target, links = (np.array(array[end - size : end]) for array, end, size in spans)
        return Example(source, target, links.reshape(-1, 2))

    def batch_count(self, indices: Indices, tokens: int) -> int:
        return int(np.clip(round(self.sizes[indices, 1].sum() / tokens), 1, len(indices)))

    def batches(self, indices: Indices, tokens: int, seed: Sequence[int]) -> list[Indices]:
        """Return one epoch, in batches of about `tokens` target tokens. Each holds pairs of similar lengths."""
        generator = np.random.default_rng(seed)
        order = generator.permutation(indices)
        count = self.batch_count(indices, tokens)
        for pool in np.array_split(order, max(count // _BATCHES_SORTED_TOGETHER, 1)):
            sizes = self.sizes[pool]
            pool[:] = pool[np.lexsort((sizes[:, 1], sizes[:, :2].max(axis=1)))]
        filled = self.sizes[order, 1].cumsum(dtype=np.int64)
        batches = np.split(order, np.searchsorted(filled, np.arange(1, count) * filled[-1] / count, side="right"))
        return [batches[index] for index in generator.permutation(count)]

    def chunks(self, indices: Indices, tokens: int) -> Iterator[list[Example]]:
        """Parts of a batch that take at most `tokens` places a side, padding included."""
        chunk: list[Example] = []
        longest = self.sizes[indices, :2].max(axis=1)
        for place in np.argsort(longest, kind="stable"):
            if chunk and (len(chunk) + 1) * longest[place] > tokens:
                yield chunk
                chunk = []
            chunk.append(self[indices[place]])
        if chunk:
            yield chunk
