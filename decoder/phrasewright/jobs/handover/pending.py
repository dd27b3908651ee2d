"""What a language's translator still has to do."""

from collections.abc import Iterator, Sequence

from phrasewright.files.checking import analysis_of, context_with_terms, refusal_of
from phrasewright.files.formats.plural_forms import form_suffix
from phrasewright.files.memories.memory import Memory
from phrasewright.jobs.handover.task import Task
from phrasewright.jobs.sync.plan.deciding import equal_sources
from phrasewright.jobs.sync.plan.operations import FilePlan, Operation, Reason, Translate, is_outdated, standing_text
from phrasewright.language.plurals import categories
from phrasewright.quality.profiles import Profile
from phrasewright.text.messages.piped import Piped
from phrasewright.text.terms.glossary import Glossary

_LONGEST_NEIGHBOUR = 200


class Pending:
    """For one file. `memory` has people's translations, and `facts` are fields that all of its tasks have."""

    def __init__(self, plan: FilePlan, glossaries: Sequence[Glossary], memory: Memory, facts: dict[str, str]) -> None:
        self._plan = plan
        self._glossaries = glossaries
        self._memory = memory
        self._facts = facts
        self._equal = equal_sources(plan)

    def groups(self) -> Iterator[list[Task]]:
        """Yield the tasks in the source's order. Those of one plural or list come together."""
        pair = self._plan.pair
        seen: set[str] = set()
        for key in pair.strings:
            keys = [each for each in pair.groups.get(key, [key]) if each not in seen and each in pair.strings]
            seen.update(keys)
            if tasks := [task for each in keys if (task := self._task(self._plan.operations[each]))]:
                yield tasks

    def _state(self, operation: Operation) -> tuple[str, str]:
        """Return why a string needs a translator, if it does, and what is wrong with its text."""
        assert operation.source
        if is_outdated(operation) or operation.reason in (Reason.STALE, Reason.REPLACED):
            return "outdated", ""
        if isinstance(operation, Translate):
            return ("missing", "") if operation.reason is Reason.MISSING else ("broken", operation.detail)
        if operation.record is None or operation.source.is_constant or (operation.old and operation.old.is_constant):
            return "", ""
        problem = refusal_of(operation.source, operation.text or "", Profile.CHECK, self._plan.pair.purpose)
        return "broken" if problem else "", problem

    def _task(self, operation: Operation) -> Task | None:
        source, pair = operation.source, self._plan.pair
        assert source
        state, problem = self._state(operation)
        if not state:
            return None
        old = standing_text(operation)
        old_source = (old and old.record.source_text) or ""
        context = context_with_terms(source, pair.purpose, self._glossaries)
        index = pair.indexes[source.key]
        around = [*pair.units[max(index - 1, 0) : index], *pair.units[index + 1 : index + 2]]
        task = Task(
            file=pair.name,
            key=source.key,
            language=pair.pairing.to,
            source=source.segment.text,
            translation="",
            old_translation=old.text if old else "",
            equal_sources=len(self._equal[source.segment.text, form_suffix(source.key)]),
            state=state,
            problem=problem,
            old_source=old_source if old_source != source.segment.text else "",
            note=source.note,
            markup=source.segment.markup if source.segment.markup != "text" else "",
            max_length=source.max_length,
            terms={term.text: term.targets[0] for term in context.terms},
            forbidden=list(context.forbidden),
            neighbours=[each.segment.text[:_LONGEST_NEIGHBOUR] for each in around if not each.is_constant],
            similar=[(example[0], example[1]) for example in self._memory.examples(source)],
            formality=self._facts["formality"],
            instructions=self._facts["instructions"],
        )
        if source.plural_form is not None:
            task.plural_form = str(source.plural_form)
            task.sample_number = next((number for _, number in source.segment.stand_ins), "")
        task.plural_forms = self._forms_within(operation)
        return task

    def _forms_within(self, operation: Operation) -> dict[str, str]:
        assert operation.source
        message, to = analysis_of(operation.source), self._plan.pair.purpose.to
        if isinstance(message.syntax, Piped) and len(message.piped_forms) > 1:
            count = message.syntax.forms_needed(message.view, len(message.piped_forms), to)
            samples = message.syntax.samples(len(message.piped_forms), to)
            return {f"form {place} of {count}": sample.number for place, (_, sample) in enumerate(samples[-count:], 1)}
        if any("one" in each.branches or "plural," in message.text for each in message.selectors):
            return {name: sample.number for name, sample in categories(to).items()}
        return {}
