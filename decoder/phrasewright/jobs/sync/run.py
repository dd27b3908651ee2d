"""A project's files and its lock, and the plans that come of comparing them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from phrasewright.cache import cache_folder
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.files.formats.registry import FORMATS
from phrasewright.files.memories.memory import Memory
from phrasewright.files.memories.translated import read_memories
from phrasewright.files.terms.glossaries import glossary_for
from phrasewright.jobs.batch.journal import digest
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.forking import side_by_side
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.sync.plan.new_terms import redo_what_lacks_a_term
from phrasewright.jobs.sync.plan.operations import FilePlan, Reason
from phrasewright.jobs.sync.plan.planning import LanguagePlan, plan_language
from phrasewright.jobs.sync.plan.requests import RequestHandler, Requests
from phrasewright.jobs.sync.plan.upkeep import reduce_to_upkeep
from phrasewright.jobs.sync.project.boundary import all_inside, inside
from phrasewright.jobs.sync.project.settings import CONFIG_NAME, Config
from phrasewright.jobs.sync.project.targets import pairings
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.reading.sources import Sources
from phrasewright.jobs.sync.record.lock import LOCK_NAME, Lock, LockChangedError
from phrasewright.jobs.sync.reporting.remembered import Checked, Remembered
from phrasewright.jobs.sync.reporting.upkeep import UpkeepReport
from phrasewright.language.codes import base_language, is_pseudo
from phrasewright.language.locale_names import parents_of
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import split_formality

Result = TypeVar("Result")

_MANY_REMOVED = 20
_WORTH_PROCESSES = 500_000  # bytes of translations


@dataclass(frozen=True)
class SyncOptions:
    languages: Sequence[str] = ()  # by default, all
    requests: Requests = field(default_factory=Requests)
    prunes: bool = False
    prunes_unknown: bool = False
    warns: bool = False
    min_confidence: float | None = None
    review: ReviewPage | None = None


class Project:
    """An error in one file leaves the others to go on, and is in the report."""

    def __init__(self, root: Path, config: Config, options: SyncOptions, report: Report) -> None:
        self.root = root
        self.config = config
        self.options = options
        self.report = report
        self._all_pairings = pairings(config, root)
        known = list(dict.fromkeys([*config.targets, *sorted(each.to for each in self._all_pairings)]))
        wanted_languages = _chosen(options.languages, known)
        self.left_out = set(known) - set(wanted_languages)
        self.pairings = [each for each in self._all_pairings if each.to in wanted_languages]
        wanted = [each for each in options.requests.decisions if each.language not in self.left_out]
        self.requests = RequestHandler(replace(options.requests, decisions=wanted or ()))
        self._sources = Sources()

    @cached_property
    def lock(self) -> Lock:
        return Lock(self.root)

    @cached_property
    def cache_folder(self) -> Path:
        return cache_folder() / "sync" / digest(os.fsencode(self.root.resolve()))

    def languages(self) -> list[str]:
        """A language comes before its variants, which inherit from it."""
        languages = dict.fromkeys(each.to for each in self.pairings)
        return sorted(languages, key=lambda to: any(parent in languages for parent in parents_of(to)))

    def inputs(self) -> list[Path | str | None]:
        """Return the files that no other output may replace."""
        files = [path for each in self._all_pairings for path in (each.source, each.target)]
        return [*files, CONFIG_NAME, LOCK_NAME, self.config.glossary, *self.config.memory]

    def is_target(self, to: str) -> bool:
        return to in self.config.targets

    def plan(self, to: str, report: Report) -> LanguagePlan:
        """The report hears of the files that cannot be read."""
        planned = self.full_plan(to, report)
        for plan in () if self.is_target(to) else planned.files:
            reduce_to_upkeep(plan)
        return planned

    def full_plan(self, to: str, report: Report) -> LanguagePlan:
        """Plan as for a target, with a translation for each string that lacks one."""
        own = [each for each in self.pairings if each.to == to]
        # An order such as --approve '*' reaches a language that is only kept up if --to names that language.
        takes_orders = self.is_target(to) or bool(self.options.languages)
        prunes_unknown = self.options.prunes_unknown and takes_orders
        planned = plan_language(self.root, self.config, own, self.lock, self._sources, report, prunes_unknown)
        glossaries = self.glossaries(to) if self.is_target(to) else []
        for plan in planned.files:
            if any(glossaries):
                redo_what_lacks_a_term(plan, glossaries)
            if takes_orders:
                self.requests.follow_orders(plan, planned.aside)
            self.requests.take_decisions(plan)
        return planned

    def report_for(self, to: str, report: Report, is_a_check: bool) -> Report:
        """Return the report through which a language's findings go to that one."""
        return report if self.is_target(to) else UpkeepReport(report, is_a_check)

    def for_each(self, languages: Sequence[str], look: Callable[[str], Result]) -> list[Result]:
        """Look at each language, in a process for each core if the project is large. `look` must write nothing."""
        if not languages:
            return []
        _ = self.lock  # read once, before the processes part
        size = sum(_size(self.root / each.target) for each in self.pairings if each.to in languages)
        if size > _WORTH_PROCESSES and self.options.requests == Requests():
            self._read_sources(languages[0])
            return side_by_side(look, languages)
        return list(map(look, languages))

    def _read_sources(self, to: str) -> None:
        """Read them before the processes part, or else each would."""
        for pairing in self.pairings:
            if pairing.to == to and FORMATS[pairing.format].has_keys and not FORMATS[pairing.format].is_bilingual:
                with suppress(InputError, OSError):  # it is reported when its language is planned
                    FilePair(self.root, self.config, pairing, self._sources)

    def checked(self, languages: Sequence[str], check: Callable[[str], Checked], name: str) -> dict[str, Checked]:
        """Do as `for_each` does, but take from the cache the languages whose files are as they were."""
        if self.options.requests != Requests():
            return dict(zip(languages, self.for_each(languages, check), strict=True))
        options = self.options
        question = repr(
            (bool(options.languages), options.prunes, options.prunes_unknown, options.warns, options.min_confidence)
        )
        memory = Remembered(self.cache_folder / f"{name}.json", self.root, self.config, self.pairings, question)
        known = {to: memory.find(to) for to in languages}
        unknown = [to for to in languages if not known[to]]
        found = dict(zip(unknown, self.for_each(unknown, check), strict=True))
        memory.keep(found)
        return {to: known[to] or found[to] for to in languages}

    def glossaries(self, to: str) -> list[Glossary]:
        kept = Glossary((name, name, "exact") for name in self.config.keep)
        if is_pseudo(to):
            return []
        if not self.config.glossary or base_language(to) == base_language(self.config.source):
            return [kept]
        inside(self.root, self.config.glossary.replace("{lang}", split_formality(to)[0]))
        terms = glossary_for(
            str(self.root / self.config.glossary),
            self.config.source,
            split_formality(to)[0],
            len(self.config.targets) > 1 or not self.is_target(to),
            warns=False,  # the run that translates says so, once
        )
        return [terms, kept]

    def memory(self, to: str) -> Memory:
        paths = [all_inside(self.root, name) for name in self.config.memory]
        return read_memories(paths, self.config.source, list(dict.fromkeys([*self.config.targets, to])))[to] or Memory()

    def tell_what_was_not_done(self) -> None:
        for refusal in self.requests.refusals():
            self.report.tell(Finding("", refusal.decision.language, "refused", message=str(refusal)))
        for failure in self.requests.failures():
            self.report.fail(failure)

    def may_change(self, plan: FilePlan, report: Report) -> bool:
        """A source that was cut short must not empty its translations."""
        texts = [each for each in plan.texts.values() if not each.is_constant]
        going = [
            each
            for each in plan.operations.values()
            if each.reason is Reason.REMOVED and each.old and not each.old.is_constant
        ]
        is_many = len(going) > max(_MANY_REMOVED, len(texts) / 10) or 0 < len(going) == len(texts)
        if is_many and not self.options.prunes:
            message = f"{len(going)} of its {len(texts)} strings have left the source; --prune sets them aside"
            report.insist(Finding(plan.pair.name, plan.pair.pairing.to, "failed", message=message))
            return False
        return True


@contextmanager
def failing_alone(to: str, report: Report) -> Iterator[None]:
    """Report an error as this language's, so that the others go on."""
    try:
        yield
    except LockChangedError:
        raise
    except PhrasewrightError as error:
        report.tell(Finding("", to, "failed", message=f"{to}: {error}"))


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _chosen(asked: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
    """`de` names de-DE, where the project has no plain `de`."""
    chosen = []
    for code in asked:
        same = [to for to in targets if to.replace("_", "-").lower() == code.replace("_", "-").lower()]
        found = same or [to for to in targets if base_language(to) == code.lower()]
        if not found:
            raise InputError(f"{code!r} is not among the project's languages, which are {', '.join(targets)}")
        chosen += found
    return chosen or targets
