"""The translation of one document: which units need the model, and what became of each."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from phrasewright.errors import InputError
from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Document, Outcome, Target, Unit
from phrasewright.files.formats.groups import inseparable_keys
from phrasewright.files.formats.merging import with_only
from phrasewright.files.formats.registry import read_document
from phrasewright.files.memories.memory import Example, Memory, beside
from phrasewright.jobs.wording.choices import Choices
from phrasewright.jobs.wording.labels import Labels, quoted_in
from phrasewright.jobs.wording.names import marked_names
from phrasewright.jobs.wording.vocabularies import known_translation
from phrasewright.language.codes import base_language, is_pseudo
from phrasewright.language.table import respelled
from phrasewright.quality.profiles import Profile
from phrasewright.quality.wording import length_warnings
from phrasewright_client.segments import Segment, Term, Translation

_LONGEST_NEIGHBOUR = 200


@dataclass(frozen=True)
class Policy:
    """How a document's units are treated."""

    retranslate: bool = False
    memory: Memory | None = None
    syntax: str = ""  # goes before the file's own
    min_confidence: float | None = None
    names: Collection[str] | None = None  # that stay as they are; by default, those that the document marks
    labels: Labels | None = None
    choices: Choices | None = None  # of the words for recurring terms
    has_options: bool = True  # its user can give --from and --retranslate


def check_source_language(document: Document, has_options: bool = True) -> None:
    source = document.purpose.source
    for language in sorted(document.source_languages):
        if base_language(language) != base_language(source):
            advice = f"say so with --from {language}" if has_options else "choose that as the source language"
            raise InputError(f"its source language is {language}, not {source}; {advice}")


class Work:
    def __init__(self, document: Document, policy: Policy) -> None:
        check_source_language(document, policy.has_options)
        for language in () if policy.retranslate else sorted(document.target_languages):
            if base_language(language) != base_language(to := document.purpose.to):
                advice = "--retranslate replaces them" if policy.has_options else "send a file without them"
                raise InputError(f"it has translations into {language}, not {to}; {advice}")
        self.document, self._policy = document, policy
        self.units = (
            [replace(unit, syntax=policy.syntax) for unit in document.units] if policy.syntax else document.units
        )
        self.outcomes: list[Outcome] = [None] * len(self.units)
        self.doubtful: dict[int, Translation] = {}  # below the least confidence, by unit
        self.searched: dict[int, tuple[Segment, Translation]] = {}  # by unit, until their terms are unified

    def requests(self) -> Iterator[tuple[int, Segment]]:
        """Yield the units that need the model. Give each one's result to `take`."""
        for index, unit in enumerate(self.units):
            if not self.wants(index):
                continue
            self.outcomes[index] = unit.error or self.known(index)
            if not self.outcomes[index]:
                yield index, beside(self._segment(unit), self.example(index))

    def known(self, index: int) -> Target | None:
        """Return the translation that the memory or CLDR has."""
        if is_pseudo(self.document.purpose.to):
            return None
        memory = self._policy.memory if self.document.takes_memory else None
        return (memory and memory.find(self.units[index])) or self.from_cldr(index)

    def from_cldr(self, index: int) -> Target | None:
        purpose = self.document.purpose
        has_labels = self.document.root is not None or self.document.is_bilingual
        text = known_translation(self.units, index, purpose.source, purpose.to) if has_labels else None
        if text is None:
            return None
        text = respelled(text, purpose.to)
        return Target(text, self._policy.min_confidence is not None, Translation(text, 0, (), (), confidence=1.0))

    def _segment(self, unit: Unit) -> Segment:
        segment = unit.with_count or unit.segment
        terms: list[Term] = [(name, name, "exact") for name in self._names if name in segment.text]
        if quoted_in(unit):
            terms += self._labels.terms_for(unit)
        return replace(
            segment,
            syntax=unit.segment.syntax or unit.syntax,
            max_length=segment.max_length or unit.max_length,
            terms=[*segment.terms, *terms] if terms else segment.terms,
        )

    @cached_property
    def _names(self) -> list[str]:
        return sorted(marked_names(self.document) if self._policy.names is None else self._policy.names)

    @cached_property
    def _labels(self) -> Labels:
        if self._policy.labels:
            return self._policy.labels
        labels = Labels()
        for unit in self.units:
            if unit.existing and not unit.is_guess:
                labels.add(unit.segment.text, unit.existing)
        return labels

    def with_context(self, index: int, segment: Segment) -> Segment:
        """Return what a language model can read beside the text."""
        unit = self.units[index]
        around = [*self.units[max(index - 1, 0) : index], *self.units[index + 1 : index + 2]]
        neighbours = [each.segment.text[:_LONGEST_NEIGHBOUR] for each in around if not each.is_constant]
        key = unit.key if self.document.root or self.document.is_bilingual else ""
        note = segment.note or unit.note
        hints = self._policy.choices.hints_for(segment.text) if self._policy.choices else segment.hints
        if self.document.title and not note:
            note = f"It is part of the page “{self.document.title[:_LONGEST_NEIGHBOUR]}”."
        return replace(
            segment,
            key=segment.key or key,
            note=note,
            neighbours=neighbours,
            examples=self.examples(index),
            hints=hints,
        )

    def examples(self, index: int) -> list[Example]:
        return self._policy.memory.examples(self.units[index]) if self._policy.memory else []

    def wants(self, index: int) -> bool:
        unit = self.units[index]
        if unit.existing is None or unit.is_guess or self._policy.retranslate:
            return True
        return not unit.is_reviewed and bool(refusal_of(unit, unit.existing, Profile.CHECK))  # also a tool's guess

    def example(self, index: int) -> Example | None:
        return self._policy.memory.similar(self.units[index]) if self._policy.memory else None

    def take(self, index: int, result: Translation | InputError) -> None:
        """With a least confidence, only what falls short of it is marked for review, or else is left out."""
        least = self._policy.min_confidence
        self.doubtful.pop(index, None)
        if isinstance(result, InputError):
            self.outcomes[index] = str(result)
        elif is_pseudo(self.document.purpose.to):
            self.outcomes[index] = Target(result.text, True, result)  # gettext would pass over a fuzzy one
        elif result.is_drafted and (least is None or result.confidence is None):
            self.outcomes[index] = Target(result.text, translation=result, is_doubtful=least is not None)
        elif least is not None and (result.confidence or 0) < least:
            self.doubtful[index] = result
            is_marked = self.document.is_bilingual or not self.document.takes_memory
            self.outcomes[index] = Target(result.text, translation=result, is_doubtful=True) if is_marked else None
        else:
            self.outcomes[index] = Target(result.text, least is not None, result)

    def note(self, index: int, segment: Segment, result: Translation | InputError) -> None:
        if self._policy.choices and isinstance(result, Translation):
            self.searched[index] = segment, result

    def output(self) -> bytes:
        document, data = self.document, self.document.write(self.outcomes)
        if not self.doubtful or document.is_bilingual or not document.root:
            return data
        written = read_document(data, document.name, replace(document.purpose, is_translation=True))
        left_out = {self.units[index].key for index in self.doubtful}
        # Part of a plural or a list would break the application.
        for keys in inseparable_keys(written).values():
            if not left_out.isdisjoint(keys):
                left_out.update(keys)
        return with_only(written, {unit.key for unit in written.units} - left_out)

    def results(self) -> Iterator[tuple[Unit, Translation | str]]:
        """Yield the model's translations, and the messages of those that failed."""
        for index, (unit, outcome) in enumerate(zip(self.units, self.outcomes, strict=True)):
            result = outcome.translation if isinstance(outcome, Target) else outcome or self.doubtful.get(index)
            yield from [(unit, result)] if result else ()

    def errors(self) -> list[tuple[int, str]]:
        return [(unit.line, named(unit, result)) for unit, result in self.results() if isinstance(result, str)]

    def copied_expressions(self) -> dict[str, int]:
        return self.document.expressions

    def warnings(self) -> Iterator[tuple[int, str]]:
        for key, line in self.copied_expressions().items():
            yield line, f"{key[:80]!r} is an expression and no plain string, so it is copied"
        for unit, result in self.results():
            if not isinstance(result, str):
                # A text from a memory or a server may not have been measured yet.
                too_long = length_warnings(result.text, unit.max_length)
                yield from ((unit.line, warning) for warning in result.warnings if warning not in too_long)
                yield from ((unit.line, named(unit, warning)) for warning in too_long)

    def counts(self) -> Counter[str]:
        def kind(index: int, outcome: Outcome) -> str:
            if index in self.doubtful:
                return "doubtful"
            if isinstance(outcome, Target):
                return "translated" if outcome.translation else "from_memory"
            return "kept" if outcome is None else "failed"

        return Counter(kind(*each) for each in enumerate(self.outcomes))


def named(unit: Unit, message: str) -> str:
    return f"{message} (key {unit.key[:80]!r})" if unit.key else message
