"""Translates all that one language lacks, in the words that the project uses."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rapidfuzz import fuzz, process
from tqdm import tqdm

from phrasewright.files.formats.document import Target
from phrasewright.files.memories.memory import Memory
from phrasewright.jobs.batch.journal import STATE_FOLDER, Journal
from phrasewright.jobs.route import Route
from phrasewright.jobs.runner import Run, Runner
from phrasewright.jobs.sync.plan.operations import FilePlan, is_outdated
from phrasewright.jobs.sync.project.settings import Config, matches
from phrasewright.jobs.sync.writing.people import Current, by_machine, by_people
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright.jobs.wording.choices import Choices
from phrasewright.jobs.wording.labels import Labels
from phrasewright.jobs.wording.names import as_translators_keep_them, marked_names
from phrasewright.jobs.wording.own_name import declared_names
from phrasewright.jobs.wording.unifying import Use, unify
from phrasewright.jobs.work import Policy
from phrasewright.language.codes import is_pseudo

_FEW_STRINGS = 50
_NEAREST = 300  # of people's translations, for each of so few strings


class LanguageWork:
    """`wanted` says which strings need a translation. `works` gets them."""

    def __init__(self, root: Path, config: Config, wanted: Sequence[PlanWork], policy: Policy, suggests: bool) -> None:
        plans = [work.plan for work in wanted]
        sources = [text for work in wanted for text in work.wanted_sources()]
        self.people = list(by_people(plans))
        self._labels = _labels_in(plans) if any(work.quotes_labels() for work in wanted) else Labels()
        own = Memory()
        for each in _worth_indexing(self.people, sources):
            own.add(each.as_unit())
        pairs = [each.pair for each in self.people]
        names = _names(root, config, plans, pairs)
        to = plans[0].pair.purpose.to
        self._choices = Choices(
            [*pairs, *(policy.memory.reviewed_pairs() if policy.memory else ())],
            [each.pair for each in by_machine(plans)],
            (config.source, to),
        )
        policy = replace(policy, names=names, labels=self._labels, choices=None if is_pseudo(to) else self._choices)
        self.works = [PlanWork(plan, policy, own, suggests) for plan in plans]

    def translate(self, route: Route, cache: Path) -> list[Use]:
        """Return each use of a word that was chosen for a recurring term."""
        for work in self.works:
            if route.has_drafts and len(work):
                work.journal = _journal(cache, work.plan)
        with tqdm(total=sum(map(len, self.works)), unit=" strings", disable=None, leave=False) as progress:
            runner = Runner(lambda *_: progress.update())
            self._round(runner, route)
            uses = unify(self.works, self._choices, route)
            for work in self.works:
                work.is_in_second_round = True
                for unit, outcome in zip(work.units, work.outcomes, strict=True):
                    if isinstance(outcome, Target):
                        self._labels.add(unit.segment.text, outcome.text)
            self._round(runner, route)
            return [*uses, *unify(self.works, self._choices, route)]

    def _round(self, runner: Runner, route: Route) -> None:
        for work in self.works:
            runner.start(Run(work, route, journal=work.journal))
        runner.wait()


def _worth_indexing(people: Sequence[Current], sources: Sequence[str]) -> Sequence[Current]:
    """For a few strings, the translations that are most like them will do. To find those is quicker than to index."""
    if len(sources) > _FEW_STRINGS or len(people) <= _NEAREST * len(sources):
        return people
    known = [each.source.segment.text.lower() for each in people]
    ranked = (process.extract(text.lower(), known, scorer=fuzz.ratio, limit=_NEAREST) for text in sources)
    return [people[index] for index in sorted({index for found in ranked for _, _, index in found})]


def _names(root: Path, config: Config, plans: Sequence[FilePlan], people: Sequence[tuple[str, str]]) -> set[str]:
    marked = declared_names(root, (plan.pair.source for plan in plans))
    for plan in plans:
        pair = plan.pair
        patterns = pair.pairing.rule.copied
        copied = [unit.segment.text for unit in pair.units if patterns and matches(unit.key, patterns)]
        marked |= marked_names(pair.source, copied)
    return as_translators_keep_them(marked, people, config.source) | set(config.keep)


def _journal(cache: Path, plan: FilePlan) -> Journal:
    """Drafts cost money, so they outlive a run that is killed. The project's folder is no place for them."""
    (cache / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    return Journal(cache, Path(plan.pair.pairing.to, plan.pair.name))


def _labels_in(plans: Sequence[FilePlan]) -> Labels:
    """People's translations go before ours."""
    labels = Labels()
    operations = [each for plan in plans for each in plan.operations.values()]
    for operation in sorted(operations, key=lambda each: bool(each.record and each.record.is_ours)):
        if operation.source and operation.text and not is_outdated(operation):
            labels.add(operation.source.segment.text, operation.text)
    return labels
