"""From a corpus, or a Moses table, to a bundle with a phrase table."""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import tee
from pathlib import Path

from tqdm import tqdm

from phrasewright.alignment.aligner import align
from phrasewright.bundle import Bundle, file_sha256
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.errors import InputError
from phrasewright.evaluation.scores import bleu
from phrasewright.files.memories.corpora import Corpus, split_words
from phrasewright.files.output import check_new_folder, drafted_folder
from phrasewright.files.streams.pharaoh import linked_pairs
from phrasewright.language.codes import ANY_LANGUAGE
from phrasewright.machine import usable_cores
from phrasewright.text.direction import Directions
from phrasewright.translator import Translator
from phrasewright_export.graphs.empty_graph import EmptyEncoder
from phrasewright_export.graphs.writer import replace_empty_model, write_manifest
from phrasewright_export.tables.counting import Limits, Phrases, learned_phrases, stored_phrases, write_table
from phrasewright_export.tables.extraction import AlignedPair, from_word_links, split_spaced
from phrasewright_export.tables.omissions import Omissions, sample_omissions

log = logging.getLogger("phrasewright")

_LONGEST_SIDE = 500  # characters, so that no side passes the aligner's limit
_MIN_COUNTS = (1, 2, 3, 5)
_VALIDATION_PAIRS = 500


def aligned_pairs(bundle: Bundle, corpus: Corpus, links: Sequence[Path]) -> Iterator[AlignedPair]:
    """Return the pairs with the given links, or else with the bundle's own."""
    if links:
        yield from (from_word_links(*pair) for pair in linked_pairs(corpus, links))
        return
    usable = [0, 0]

    def tokens() -> Iterator[tuple[list[str], list[str]]]:
        for pair in corpus:
            is_usable = all(0 < len(side) <= _LONGEST_SIDE for side in pair)
            usable[is_usable] += 1
            if is_usable:
                yield split_spaced(split_words(pair[0]))[0], split_spaced(split_words(pair[1]))[0]

    direction, (read, kept) = Directions(bundle).get(corpus.source, corpus.target), tee(tokens())
    found = align(EmbeddedEngine(bundle, usable_cores()), direction, read, keeps_spaces=True)
    for (source, target), pairs in zip(kept, tqdm(found, "Aligning", unit=" pairs", disable=None), strict=True):
        yield AlignedPair(source, target, pairs)
    log.info("Aligned %d pairs; dropped %d that are empty or over %d characters", *usable[::-1], _LONGEST_SIDE)


def learn_table(
    bundle: Bundle,
    destination: Path,
    corpus: Corpus,
    links: Sequence[Path],
    limits: Limits,
    validation: Corpus | None,
    train_empty: Callable[[Sequence[Omissions], int], EmptyEncoder] | None = None,
) -> None:
    """With `train_empty`, the same links also give the new bundle an empty model."""
    direction, sample = Directions(bundle).get(corpus.source, corpus.target), list[Omissions]()
    pairs = aligned_pairs(bundle, corpus, links)
    if train_empty:
        pairs = sample_omissions(pairs, direction, sample)
    empty = partial(train_empty, sample, len(direction.source.pieces)) if train_empty else None
    languages = corpus.source, corpus.target
    add_table(bundle, destination, languages, partial(learned_phrases, pairs, limits), limits, validation, empty)


def add_table(
    bundle: Bundle,
    destination: Path,
    languages: tuple[str | None, str],
    phrases: Callable[[Path], Phrases],
    limits: Limits,
    validation: Corpus | None = None,
    empty: Callable[[], EmptyEncoder] | None = None,
) -> None:
    """Copy a bundle and give it a table. `phrases` gets a scratch folder, and `empty` is called after it."""
    check_new_folder(destination, [bundle.folder])
    pair = bundle.pair(*languages)
    with drafted_folder(destination) as (draft, scratch):
        name = f"table.{pair.source}.{pair.target}.sqlite"
        shutil.copytree(bundle.folder, draft)

        def install(source: Phrases, min_count: int) -> int:
            (draft / name).unlink(missing_ok=True)
            size = write_table(draft / name, source, replace(limits, min_count=min_count))
            pairs = [
                each.model_copy(update={"table": name}) if each == pair or each.target == ANY_LANGUAGE else each
                for each in manifest.languages
            ]
            digests = manifest.sha256 | {name: file_sha256(draft / name)}
            write_manifest(draft, manifest.model_copy(update={"languages": pairs, "sha256": digests}))
            return size

        manifest = bundle.manifest
        size = install(phrases(scratch), 1 if validation else limits.min_count)
        if empty:
            manifest = replace_empty_model(Bundle.open(draft), empty()).manifest
        if validation:
            whole, scores = shutil.copyfile(draft / name, scratch / "whole"), {}
            for count in _MIN_COUNTS:
                try:
                    size = install(stored_phrases(whole), count)
                except InputError:
                    break  # nothing is that frequent
                scores[count] = _table_bleu(draft, validation)
                log.info("Minimum count %d: %d phrase pairs, validation BLEU %.1f", count, size, scores[count])
            size = install(stored_phrases(whole), max(scores, key=lambda count: (scores[count], count)))
        log.info("The table has %d phrase pairs", size)


def _table_bleu(folder: Path, validation: Corpus) -> float:
    pairs = validation.sample(_VALIDATION_PAIRS, _LONGEST_SIDE)
    if not pairs:
        raise InputError("the validation corpus has no usable pair")
    with Translator(folder) as translator:
        sources = [source for source, _ in pairs]
        results = translator.translate_many(sources, to=validation.target, source=validation.source, options="table")
        outputs = ["" if isinstance(result, InputError) else result.text for result in results]
    return bleu(outputs, [target for _, target in pairs], validation.target)
