"""Chooses the pairs to learn from. There is far more text than time, so variety counts."""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus, Pair
from phrasewright.language.address import address_of, is_mostly_informal
from phrasewright_export.training.software.commands import Commands
from phrasewright_export.training.software.running_text import most_varied, own_translations
from phrasewright_export.training.software.tutoiement import Tutoiement

HELD_OUT = ("gogs", "mihon", "volto")  # for validation, and for fitting confidence

_MOST_REPEATS = 3
_FAMILIAR = 4  # a string whose word pairs have all been chosen this often teaches little
_NEUTRAL_AS_INFORMAL = 0.1
_ALSO_FORMAL = 0.2  # of the conjugated pairs, so that only the control token tells the two apart
_PLEASE_REPEATS = 2  # t5-small's habit of "Veuillez" and "Bitte ... Sie" is the hardest to unlearn


@dataclass(frozen=True)
class Share:
    """How many pairs of each kind a language gets."""

    folder: str  # of its running text
    software: int
    informal: int  # further strings of software that address the reader so
    everyday: int  # short sentences that address no one: rare words
    addressing: int  # short sentences of each form
    running: slice  # of the most varied long sentences


SHARES = {
    "de": Share("shippable", 150_000, 16_000, 6000, 1500, slice(8000)),
    "fr": Share("shippable-fr", 110_000, 24_000, 3000, 4000, slice(0, 9000, 3)),
    "ro": Share("shippable-ro", 28_000, 3000, 1200, 600, slice(1, 7200, 6)),
}


class Lesson(NamedTuple):
    language: str
    source: str
    target: str
    is_informal: bool = False
    project: str = ""


def read_projects(data: Path, language: str) -> dict[str, list[Pair]]:
    files = sorted((data / "software" / "train").glob(f"*.{language}.jsonl.gz"))
    if not files:
        raise InputError(f"{data / 'software' / 'train'} has no PROJECT.{language}.jsonl.gz")
    rows = {file.name.split(".")[0]: map(json.loads, gzip.decompress(file.read_bytes()).splitlines()) for file in files}
    return {project: [(row["source"], row["target"]) for row in each] for project, each in rows.items()}


def choose_lessons(data: Path, base: str, cache: Path, scale: float = 1.0, seed: int = 0) -> list[Lesson]:
    sampler, lessons = random.Random(seed), list[Lesson]()
    parliament = Corpus.find([str(data / "train" / "shippable")], "en", "de")
    long = most_varied(
        s for part in parliament.parts if "europarl" in part[0].name for s, _ in Corpus((part,), "en", "de")
    )
    for language, share in SHARES.items():
        projects = {name: pairs for name, pairs in read_projects(data, language).items() if name not in HELD_OUT}
        everyday = list(Corpus.find([str(data / "train" / share.folder / "tatoeba")], "en", language))
        labelled = list(_labelled(language, projects, sampler))
        software = _varied(labelled, round(share.software * scale), sampler)
        if language == "fr":
            tutoiement = Tutoiement([*(each.target for each in labelled), *(target for _, target in everyday)])
            software += _conjugated(labelled, tutoiement, round(share.informal * scale), sampler)
        else:
            informal = [each for each in labelled if address_of(each.source, each.target, language) == "informal"]
            software += _varied(informal, round(share.informal * scale), sampler)
        software += _PLEASE_REPEATS * [each for each in software if _asks_informally(each)]
        sentences = long[share.running]
        running = own_translations(
            sentences[: round(len(sentences) * scale)], base, language, cache / f"running.{language}.json"
        )
        lessons += software + list(_everyday(language, everyday, share, scale, sampler))
        lessons += [Lesson(language, *pair) for pair in running]
    sampler.shuffle(lessons)
    return lessons


def _asks_informally(lesson: Lesson) -> bool:
    return lesson.is_informal and re.search(r"(?i)\b(?:please|make sure)\b", lesson.source) is not None


def _labelled(language: str, projects: dict[str, list[Pair]], sampler: random.Random) -> Iterator[Lesson]:
    commands = Commands(language, (target for pairs in projects.values() for _, target in pairs))
    for project, pairs in projects.items():
        forms = [address_of(source, target, language) for source, target in pairs]
        is_usual = is_mostly_informal(forms)
        for pair, form in zip(pairs, forms, strict=True):
            if form is None and not is_usual and commands.show_in(*pair):
                continue  # a slip, or a noun that looks like an order
            if form is None and not (is_usual and commands.occur_in(*pair)):
                yield Lesson(language, *pair, sampler.random() < _NEUTRAL_AS_INFORMAL, project)
            elif form != "mixed":
                yield Lesson(language, *pair, form != "formal", project)


def _varied(lessons: Sequence[Lesson], count: int, sampler: random.Random) -> list[Lesson]:
    """A source gets the target that most projects use. Small projects, short strings and shared ones come first."""
    sizes = Counter(each.project for each in lessons)
    by_source: dict[str, list[Lesson]] = defaultdict(list)
    for each in lessons:
        by_source[re.sub(r"[&~_]|[:.…]+$", "", each.source).lower()].append(each)
    ranked = []
    for source, group in by_source.items():
        group = list({(each.project.split("-")[0], each.target): each for each in group}.values())
        votes = Counter(each.target for each in group)
        best = max(group, key=lambda each: (votes[each.target], -sizes[each.project]))
        weight = sum(max(sizes[each.project], 2000) ** -0.7 for each in group) / (len(source.split()) + 8)
        repeats = min(1 + votes[best.target] // 2, _MOST_REPEATS)
        ranked.append((sampler.expovariate(weight), source, [best] * repeats))
    chosen: list[Lesson] = []
    seen: Counter[tuple[str, str]] = Counter()
    for _, source, copies in sorted(ranked):
        word_pairs = list(pairwise(["", *re.findall("[a-z]+", source), ""]))
        fresh = sum(seen[pair] < _FAMILIAR for pair in word_pairs)
        if len(chosen) < count and (len(copies) > 1 or fresh > len(word_pairs) / 4):
            seen.update(word_pairs)
            chosen += copies
    return chosen


def _conjugated(lessons: Sequence[Lesson], tutoiement: Tutoiement, count: int, sampler: random.Random) -> list[Lesson]:
    converted = {each: text for each in lessons if (text := tutoiement.convert(each.target))}
    chosen = _varied(list(converted), count, sampler)
    formal = [each._replace(is_informal=False) for each in chosen if sampler.random() < _ALSO_FORMAL]
    return formal + [each._replace(target=converted[each], is_informal=True) for each in chosen]


def _everyday(language: str, pairs: list[Pair], share: Share, scale: float, sampler: random.Random) -> Iterator[Lesson]:
    sampler.shuffle(pairs)
    wanted = {
        None: share.everyday * scale,
        "formal": share.addressing * scale / 2,
        "informal": share.addressing * scale,
    }
    counts = Counter(word for source, _ in pairs for word in source.split())
    seen: set[str] = set()
    for source, target in pairs:
        form, words = address_of(source, target, language), source.split()
        rare = {word for word in words if word.islower() and counts[word] < 40} - seen
        # An order, or a plural "you", may be informal with no word that says so.
        is_statement = words[0] in ("I", "He", "She", "We", "They", "The", "This", "It", "My") and "you" not in source
        is_useful = "you" in source.lower() if form else is_statement and rare
        if is_useful and len(words) <= 10 and wanted.get(form, 0) > 0 and "Tom" not in source:
            wanted[form] -= 1
            seen |= rare
            yield Lesson(language, source, target, form == "informal")
