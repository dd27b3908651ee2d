"""What a language's people have written, which our own translations are to follow."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from phrasewright.files.formats.document import Unit
from phrasewright.jobs.sync.plan.operations import FilePlan
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.record.records import Record
from phrasewright.language.address import ENOUGH_STRINGS, address_of, is_mostly_informal
from phrasewright_client.segments import Formality


class Current(NamedTuple):
    """A string with its current translation."""

    source: Unit
    text: str

    @property
    def pair(self) -> tuple[str, str]:
        return self.source.segment.text, self.text

    def as_unit(self) -> Unit:
        return replace(self.source, existing=self.text, is_reviewed=True, is_guess=False)


def by_people(plans: Sequence[FilePlan]) -> Iterator[Current]:
    """Yield the translations that a person wrote or approved."""
    for each, record in _current(plans):
        if record.author == "person" and not record.is_marked and each.text != each.source.segment.text:
            yield each


def by_machine(plans: Sequence[FilePlan]) -> Iterator[Current]:
    return (each for each, record in _current(plans) if record.is_by_a_model)


def _current(plans: Sequence[FilePlan]) -> Iterator[tuple[Current, Record]]:
    for operation in (each for plan in plans for each in plan.operations.values()):
        source, record, text = operation.source, operation.record, operation.text
        if source and record and text and not source.is_constant and not record.is_outdated:
            yield Current(source, text), record


def formality_of(config: Config, to: str, people: Sequence[Current]) -> Formality | None:
    """Return the form of address that the settings name, or else the one that people have used."""
    addresses = (address_of(*each.pair, to) for each in people[:ENOUGH_STRINGS])
    return config.formality_of(to) or ("informal" if is_mostly_informal(addresses) else None)
