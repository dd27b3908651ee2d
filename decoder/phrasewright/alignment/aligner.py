"""Word links for sentence pairs: the model reads the target, and its alignment heads say where each word is from."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from phrasewright.alignment.links import Links, decide_links, word_similarity
from phrasewright.bundle import AlignmentHeads
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.engine.feeds import encoder_feeds
from phrasewright.search.planning import Codes
from phrasewright.search.protocol import AHEAD, LINK, Decoding, Floats, StepReply, StepRequest
from phrasewright.text.direction import Direction

log = logging.getLogger("phrasewright")

MAX_TOKENS = 512
_BATCH_TOKENS = 3000
_SORTED_TOGETHER = 2000

Words = Sequence[str]


@dataclass(frozen=True)
class Encoded:
    ids: list[int]
    words: list[range]  # each word's place among the ids


def encode_source(words: Words, direction: Direction, keeps_spaces: bool = False) -> Encoded:
    """With `keeps_spaces`, a word that does not start with a space is glued to the one before."""
    subwords = direction.source
    spelled = [subwords.encode(subwords.fold(word) or "?", word[0] == " " or not keeps_spaces) for word in words]
    encoded = _concatenate(direction.prefix, spelled)
    encoded.ids.append(direction.vocabulary.end_id)
    return encoded


def encode_target(words: Words, direction: Direction, keeps_spaces: bool = False) -> Encoded:
    spelled = [
        direction.target.encode(direction.fold(word) or "?", word[0] == " " or not keeps_spaces) for word in words
    ]
    return _concatenate([direction.vocabulary.start_id], spelled)


def _concatenate(prefix: list[int], spelled: list[tuple[int, ...]]) -> Encoded:
    encoded = Encoded(list(prefix), [])
    for tokens in spelled:
        encoded.words.append(range(len(encoded.ids), len(encoded.ids) + len(tokens)))
        encoded.ids.extend(tokens)
    return encoded


def align(
    engine: EmbeddedEngine,
    direction: Direction,
    pairs: Iterable[tuple[Words, Words]],
    keeps_spaces: bool = False,
    too_long: Callable[[str], object] = log.warning,
) -> Iterator[Links]:
    """Yield the links of each pair in order, as (source word, target word). One that is too long gets none."""
    numbered = enumerate(pairs, 1)
    while chunk := list(islice(numbered, _SORTED_TOGETHER)):
        encoded = [
            (encode_source(source, direction, keeps_spaces), encode_target(target, direction, keeps_spaces))
            for _, (source, target) in chunk
        ]
        links: dict[int, Links] = {index: [] for index, pair in enumerate(encoded) if not all(s.words for s in pair)}
        for index, ((line, _), (source, target)) in enumerate(zip(chunk, encoded, strict=True)):
            if (length := max(len(source.ids), len(target.ids))) > MAX_TOKENS:
                links[index] = []
                too_long(f"line {line}: {length} subwords are too many to align; the limit is {MAX_TOKENS}")
        for batch in _batches(encoded):
            usable = [index for index in batch if index not in links]
            links.update(
                zip(usable, _link(engine, [encoded[index] for index in usable]) if usable else [], strict=True)
            )
        yield from (links[index] for index in range(len(chunk)))


def read_attention(engine: EmbeddedEngine, pairs: Sequence[tuple[Encoded, Encoded]]) -> Iterator[tuple[int, Floats]]:
    """Feed each target in. Yields, in any order, each pair's index and attention [target ids, kinds, source ids]."""
    for batch in _batches(pairs):
        yield from zip(batch, _read(engine, [pairs[index] for index in batch]), strict=True)


def single_rows(sources: Sequence[Encoded], kept: list[int], tokens: list[int], position: int) -> StepRequest:
    """Return a step with one row for each sentence. They all join at position 0."""
    return StepRequest(
        kept=kept if position else [],
        joining=[] if position else [source.ids for source in sources],
        row_counts=np.ones(len(kept), np.int64),
        tokens=np.array(tokens, np.int64),
        parents=np.array(kept, np.int64),
        positions=np.full(len(kept), position, np.int64),
        wanted=np.zeros((len(kept), 1), np.int64),
        top=1,
    )


def open_for_reading(engine: EmbeddedEngine) -> Decoding:
    """Open a decoding for the steps that `single_rows` makes."""
    if engine.manifest.source_tokens:
        return _AfterLead(engine.open(), engine.manifest.tokenizer.start_id)
    codes = engine.manifest.own_codes
    return _AfterPlan(engine.open(), codes) if codes else engine.open()


class _AfterLead:
    """Hides the token that a model of many languages is fed before the target language's."""

    def __init__(self, decoding: Decoding, token: int) -> None:
        self._decoding, self._token = decoding, token

    def step(self, request: StepRequest) -> StepReply:
        if request.joining:
            self._decoding.step(replace(request, tokens=np.full_like(request.tokens, self._token)))
            rows = np.arange(len(request.tokens))
            request = replace(request, kept=rows.tolist(), joining=[], parents=rows)
        return self._decoding.step(replace(request, positions=request.positions + 1))

    def close(self) -> None:
        self._decoding.close()


class _AfterPlan:
    """Hides that a model plans: within the first step, each sentence is fed its likeliest codes."""

    def __init__(self, decoding: Decoding, codes: Codes) -> None:
        self._decoding, self._codes = decoding, codes

    def step(self, request: StepRequest) -> StepReply:
        if not request.joining:
            return self._decoding.step(replace(request, positions=request.positions + len(self._codes.tokens) + 1))
        rows, step = np.arange(len(request.tokens)), request
        for tokens in map(np.array, (*self._codes.tokens, [self._codes.end_id])):
            scores = self._decoding.step(replace(step, wanted=np.tile(tokens, (len(rows), 1)))).wanted_scores
            best = tokens[scores[:, : len(tokens)].argmax(axis=1)]
            step = replace(
                step, kept=rows.tolist(), joining=[], tokens=best, parents=rows, positions=step.positions + 1
            )
        return self._decoding.step(step)

    def close(self) -> None:
        self._decoding.close()


def _batches(pairs: Sequence[tuple[Encoded, Encoded]]) -> Iterator[list[int]]:
    batch, size = list[int](), 0
    for index in sorted(range(len(pairs)), key=lambda index: len(pairs[index][0].ids)):
        batch.append(index)
        size += max(len(side.ids) for side in pairs[index])
        if size >= _BATCH_TOKENS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read(engine: EmbeddedEngine, pairs: list[tuple[Encoded, Encoded]]) -> list[Floats]:
    sources, rows = [source for source, _ in pairs], [list[Floats]() for _ in pairs]
    running = list(range(len(pairs)))
    with closing(open_for_reading(engine)) as decoding:
        for position in range(max(len(target.ids) for _, target in pairs)):
            kept = [row for row, index in enumerate(running) if position < len(pairs[index][1].ids)]
            running = [running[row] for row in kept]
            request = single_rows(sources, kept, [pairs[index][1].ids[position] for index in running], position)
            for index, row in zip(running, decoding.step(request).attention, strict=True):
                rows[index].append(row[:, : len(sources[index].ids)])
    return [np.stack(attention) for attention in rows]


def _link(engine: EmbeddedEngine, pairs: list[tuple[Encoded, Encoded]]) -> Iterator[Links]:
    similarities: Sequence[Floats | None] = [None] * len(pairs)
    if engine.manifest.encoder_reads_target:
        end = engine.manifest.tokenizer.end_id
        # The target's start token goes, and it gains an end token.
        targets = [Encoded([*t.ids[1:], end], [range(w.start - 1, w.stop - 1) for w in t.words]) for _, t in pairs]
        sides = _word_states(engine, [source for source, _ in pairs]), _word_states(engine, targets)
        similarities = list(map(word_similarity, *sides))
    for (source, target), attention, similarity in zip(pairs, _read(engine, pairs), similarities, strict=True):
        ahead = _by_source_word(source, attention[[word.start - 1 for word in target.words], AHEAD])
        yield decide_links(
            by_words(source, target, attention[:, LINK], engine.manifest.alignment_heads), ahead, similarity
        )


def _word_states(engine: EmbeddedEngine, sentences: list[Encoded]) -> list[Floats]:
    states = engine.encoder.run(["states"], encoder_feeds([sentence.ids for sentence in sentences]))[0]
    return [_word_means(sentence, rows) for sentence, rows in zip(sentences, states, strict=True)]


def by_words(source: Encoded, target: Encoded, attention: Floats, heads: AlignmentHeads) -> Floats:
    """Return the link heads' attention, from [target ids, source ids] to [target words, source words]."""
    return _word_means(target, _by_source_word(source, np.roll(attention, int(heads.links_ahead), axis=0)))


def _by_source_word(source: Encoded, attention: Floats) -> Floats:
    sums: Floats = np.add.reduceat(attention[:, :-1], [word.start for word in source.words], axis=1)
    return sums


def _word_means(sentence: Encoded, rows: Floats) -> Floats:
    sums: Floats = np.add.reduceat(rows[: sentence.words[-1].stop], [word.start for word in sentence.words], axis=0)
    sums /= np.array([[len(word)] for word in sentence.words], np.float32)
    return sums
