"""A training run's folder. Each stage appears whole or not at all, and a later start does only what is missing.

run.json      what was asked for
work/         the starting checkpoint, the encoded corpus and the loop's state
planner/      with --plan, the network that gives a structure its codes, and a report on them
checkpoint/   the result, as transformers saves it, with its calibration
bundle/
"""

import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import transformers
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from phrasewright.bundle import Bundle, file_sha256
from phrasewright.errors import InputError, first_problem
from phrasewright.files.memories.corpora import Corpus, split_words
from phrasewright.files.streams.pharaoh import linked_pairs
from phrasewright.language.codes import choose_pair
from phrasewright.machine import Precision
from phrasewright.resolve import TRAINED_BUNDLE
from phrasewright.storage import refuse_newer_format
from phrasewright_export.calibrating.calibrate import calibrate_on_corpus
from phrasewright_export.export import export_bundle
from phrasewright_export.families.calibration import Calibration
from phrasewright_export.families.checkpoints import CALIBRATION_NAME, load_checkpoint
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.tables.counting import Limits
from phrasewright_export.tables.learning import learn_table
from phrasewright_export.training.empty_model import train_empty_model
from phrasewright_export.training.examples import Examples, LinkedPair, encoder_for, write_examples
from phrasewright_export.training.loop import Loop, Split
from phrasewright_export.training.plans import PlanJob, learn_plans
from phrasewright_export.training.processes import Process
from phrasewright_export.training.recipe import Recipe
from phrasewright_export.training.start import add_code_tokens, copy_model, write_new_model

log = logging.getLogger("phrasewright")

FORMAT_VERSION = 2  # written only for a run that plans

_LEAST_PAIRS = 50
_MOST_HELD_OUT = 1000
_CALIBRATION_PAIRS = 3000
_LARGE_CORPUS = 1_000_000  # pairs, from which the paper's minimum count suits a table


@dataclass(frozen=True)
class TrainingJob:
    folder: Path
    corpus: Corpus
    validation: Corpus | None
    links: Sequence[Path]
    init: str | None
    recipe: Recipe
    precision: Precision
    tokens_at_once: int
    with_table: bool
    plan: PlanJob | None = None


class _Record(BaseModel):
    """Files are known by their content, so a run can move to another machine."""

    format_version: int
    languages: tuple[str, str]
    corpus: list[str]
    validation: list[str]
    links: list[str]
    init: str | None
    recipe: Recipe
    plan: list[str] = []


def train(job: TrainingJob, process: Process) -> None:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    prepared, checkpoint = job.folder / "work" / "prepared", job.folder / "checkpoint"
    with ExitStack() as stack:
        if process.is_first:
            stack.enter_context(_claim(job))
            if not prepared.exists() and not checkpoint.exists():
                with _staged(prepared) as draft:
                    _prepare(job, draft)
        process.wait_for_all()
        if not checkpoint.exists():
            model = _fit(job, prepared, process)
            if process.is_first:
                with _staged(checkpoint) as draft:
                    skipped = shutil.ignore_patterns("*.safetensors*")
                    shutil.copytree(prepared / "start", draft, ignore=skipped, dirs_exist_ok=True)
                    model.save_pretrained(draft)
        if process.is_first and not (job.folder / TRAINED_BUNDLE).exists():
            _export(job, checkpoint)
        if process.is_first and job.with_table:
            _add_table(job)
        if process.is_first:
            shutil.rmtree(job.folder / "work", ignore_errors=True)


@contextmanager
def _claim(job: TrainingJob) -> Iterator[None]:
    """Make sure that the folder is new, or holds this very run, and that no other process is at work in it."""
    path = job.folder / "run.json"
    if not path.exists() and any(entry.name not in ("work", "planner", ".lock") for entry in job.folder.glob("*")):
        raise InputError(f"{job.folder} holds other files; choose a new or empty folder")
    job.folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(job.folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        raise InputError(f"another run is training in {job.folder}") from error
    with lock:
        record = _record(job)
        # A run that failed before it had prepared its corpus has nothing to resume.
        if path.exists() and any((job.folder / stage).exists() for stage in ("work/prepared", "checkpoint")):
            _check_same(path, record)
        else:
            path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
        yield


def _record(job: TrainingJob) -> _Record:
    def digests(corpus: Corpus | None) -> list[str]:
        return [file_sha256(path) for part in corpus.parts for path in part] if corpus else []

    return _Record(
        format_version=FORMAT_VERSION if job.plan else 1,
        languages=(job.corpus.source, job.corpus.target),
        corpus=digests(job.corpus),
        validation=digests(job.validation),
        links=list(map(file_sha256, job.links)),
        init=job.init,
        recipe=job.recipe,
        plan=job.plan.identity() if job.plan else [],
    )


def _check_same(path: Path, record: _Record) -> None:
    try:
        earlier = _Record.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged: {first_problem(error)}") from error
    refuse_newer_format(path, earlier.format_version, FORMAT_VERSION)
    then, now = (
        each.model_dump(exclude={"recipe", "format_version"}) | each.recipe.model_dump() for each in (earlier, record)
    )
    if changed := [name.replace("_", "-") for name in now if now[name] != then[name]]:
        raise InputError(
            f"{path.parent} holds a run that differs in {', '.join(changed)}; "
            "repeat its command to resume it, or choose another folder"
        )


@contextmanager
def _staged(folder: Path) -> Iterator[Path]:
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    yield draft
    draft.replace(folder)


def _prepare(job: TrainingJob, folder: Path) -> None:
    start, corpus = folder / "start", job.corpus
    start.mkdir()
    if job.init:
        copy_model(start, job.init, corpus)
    else:
        write_new_model(start, corpus, job.recipe)
    openings: list[Iterable[list[int]] | None] = [None, None]
    if job.plan:
        codes = add_code_tokens(start, job.plan.settings, (corpus.source, corpus.target)).search_codes
        corpora = [corpus, job.validation] if job.validation else [corpus]
        for index, plans in enumerate(learn_plans(job.plan, corpora, job.folder / "planner", folder, job.recipe.seed)):
            openings[index] = map(codes.opening, plans)
    checkpoint = load_checkpoint(start)
    prefix = choose_pair(checkpoint.languages, job.init or "", corpus.source, corpus.target).prefix
    encode, positions = encoder_for(start, checkpoint, prefix), checkpoint.decoder.positions
    max_length = job.recipe.max_length if positions is None else min(job.recipe.max_length, len(positions))
    pairs = linked_pairs(corpus, job.links) if job.links else _unlinked(corpus)
    if (kept := write_examples(folder / "training", pairs, encode, max_length, openings[0])) < _LEAST_PAIRS:
        raise InputError(f"training needs {_LEAST_PAIRS} usable pairs or more, and the corpus has {kept}")
    validation = job.validation and _unlinked(job.validation)
    if validation and not write_examples(folder / "validation", validation, encode, max_length, openings[1]):
        raise InputError("the validation corpus has no usable pair")


def _unlinked(corpus: Corpus) -> Iterable[LinkedPair]:
    return ((split_words(source), split_words(target), []) for source, target in corpus)


def _fit(job: TrainingJob, prepared: Path, process: Process) -> Any:
    examples = Examples(prepared / "training")
    if job.validation:
        held_out = Examples(prepared / "validation")
        training, validation = Split(examples, np.arange(len(examples))), Split(held_out, np.arange(len(held_out)))
    else:
        order, count = np.random.default_rng(0).permutation(len(examples)), min(len(examples) // 20, _MOST_HELD_OUT)
        training, validation = Split(examples, order[count:]), Split(examples, order[:count])
        log.info("Holding out %d pairs for validation", count)
    # Only the eager kernel returns the attention that guidance needs.
    attention = "eager" if job.links else None
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(prepared / "start", attn_implementation=attention)
    for name, parameter in model.named_parameters():
        parameter.requires_grad_("embed_positions" not in name)
    loop = Loop(model, job.recipe, process, job.tokens_at_once, is_guided=bool(job.links))
    loop.run(training, validation, prepared.with_name("state.safetensors"))
    return model


def _export(job: TrainingJob, folder: Path) -> None:
    def calibrate(checkpoint: Checkpoint, known: Calibration | None, scratch: Path) -> Calibration:
        if known is None:
            known = calibrate_on_corpus(checkpoint, job.folder.name, job.corpus, scratch, _CALIBRATION_PAIRS)
            (scratch / CALIBRATION_NAME).write_text(known.as_json(), encoding="utf-8")
            (scratch / CALIBRATION_NAME).replace(folder / CALIBRATION_NAME)
        return known

    for interrupted in job.folder.glob(f".{TRAINED_BUNDLE}.*"):
        shutil.rmtree(interrupted)
    export_bundle(str(folder), job.folder / TRAINED_BUNDLE, job.precision, calibrate)


def _add_table(job: TrainingJob) -> None:
    """The bundle is replaced by one with a table. If a kill leaves neither in place, the next start exports again."""
    destination, work = job.folder / TRAINED_BUNDLE, job.folder / "work" / "table"
    bundle = Bundle.open(destination)
    if bundle.pair(job.corpus.source, job.corpus.target).table:
        return
    shutil.rmtree(work, ignore_errors=True)
    limits = Limits() if job.validation or sum(1 for _ in job.corpus) >= _LARGE_CORPUS else Limits(min_count=1)
    learn_table(bundle, work / "new", job.corpus, job.links, limits, job.validation, train_empty_model)
    destination.replace(work / "old")
    (work / "new").replace(destination)
