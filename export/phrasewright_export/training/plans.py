"""Gives each pair of a run's corpora its plan."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from phrasewright.bundle import file_sha256
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus, reservoir, text_lines
from phrasewright.search.planning import Plan
from phrasewright_export.planning.learning import CodeSettings, learn_codes
from phrasewright_export.planning.structure import Structure, Tagger, read_structures

log = logging.getLogger("phrasewright")

_LEAST_SAMPLES, _MOST_SAMPLES, _MOST_HELD_OUT = 50, 300_000, 1000


@dataclass(frozen=True)
class PlanJob:
    settings: CodeSettings
    tagger: str | None
    tag_files: Sequence[Sequence[Path]]  # of the corpus, and of the validation corpus

    def identity(self) -> list[str]:
        digests = [file_sha256(path) for paths in self.tag_files for path in paths]
        return [f"{self.settings.length}x{self.settings.values}", self.tagger or "", *digests]


def plan_job(length: int | None, values: int | None, tagger: str | None, tags: Sequence[Sequence[Path]]) -> PlanJob:
    return PlanJob(CodeSettings(length or CodeSettings.length, values or CodeSettings.values), tagger, tags)


def learn_plans(
    job: PlanJob, corpora: Sequence[Corpus], folder: Path, scratch: Path, seed: int
) -> list[Iterator[Plan]]:
    """The codes are learned from the first corpus, and kept in `folder`."""
    tagger = None if job.tag_files[0] else Tagger(corpora[0].target, job.tagger)
    paths = [scratch / f"structures.{index}" for index in range(len(corpora))]
    for corpus, tag_files, path in zip(corpora, job.tag_files, paths, strict=False):
        count, targets = sum(1 for _ in corpus), (target for _, target in corpus)
        structures = tagger.structures(targets) if tagger else read_structures(tag_files, count)
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{' '.join(each)}\n" for each in tqdm(structures, "Tagging", count, False, disable=None))

    usable = ((pair[0], structure) for pair, structure in zip(corpora[0], _stored(paths[0]), strict=True) if all(pair))
    samples = reservoir(usable, _MOST_SAMPLES, random.Random(0))
    if len(samples) < _LEAST_SAMPLES:
        raise InputError(f"training needs {_LEAST_SAMPLES} usable pairs or more, and the corpus has {len(samples)}")
    random.Random(0).shuffle(samples)
    held_out = min(len(samples) // 20, _MOST_HELD_OUT)
    coder, report = learn_codes(samples[held_out:], samples[:held_out], job.settings, seed)
    folder.mkdir(exist_ok=True)
    coder.save(folder / "coder.safetensors")
    (folder / "plans.txt").write_text(report.table(), encoding="utf-8")
    log.info("%s shows what each plan stands for", folder / "plans.txt")
    return [coder.plans(_stored(path)) for path in paths]


def _stored(path: Path) -> Iterator[Structure]:
    return (tuple(line.split()) for line in text_lines(path))
