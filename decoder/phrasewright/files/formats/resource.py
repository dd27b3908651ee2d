"""A file in one language, whose translation is a copy with other values."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from phrasewright.files.formats.document import Document, Entry, Outcome, Purpose, Target, Unit
from phrasewright.files.formats.plural_forms import form_key, needs_count, plural_segments
from phrasewright.files.frameworks.framework import Leaf
from phrasewright.files.frameworks.registry import value_of
from phrasewright.language.plurals import categories, have_the_same_plurals
from phrasewright.text.edits import Edit, Span, edited
from phrasewright.text.messages.showing_count import singular_with_count
from phrasewright_client.segments import Segment

Encode = Callable[[str], str]  # from a translation to what the file has in the value's place

# Begins the text of a constant that is no string, such as `true` or an alias. The rest is as the file spells it.
VERBATIM = "\0"


@dataclass(frozen=True)
class Form:
    """One plural form as the file has it."""

    unit: Unit
    value: Span
    encode: Encode
    entry: Entry
    label: Span  # where the entry names its category


@dataclass(slots=True)
class _Slot:
    value: Span
    encode: Encode
    text: str  # which needs no edit
    copy_of: Form | None = None  # a form that the source lacks is written as a copy of this one, before it
    separator: str = ""


class Resource(Document):
    """`read` calls `add` for each string, and may put language marks into `fixed_edits`."""

    def read(self) -> None:
        self.fixed_edits: list[Edit] = []
        self._slots: list[_Slot] = []
        self._values: list[tuple[Leaf, str]] = []  # of the program, as this language has them
        self._has_plurals = False
        self.read_strings()
        self.choose_syntax()

    def read_strings(self) -> None:
        raise NotImplementedError

    def spelling_habit(self, style: bytes) -> bool:
        """Say which of two ways of writing a translation has, for a format that follows it."""
        return False

    def reused_for(self, purpose: Purpose) -> Self | None:
        own = self.purpose
        if self.fixed_edits or not self.has_keys or self.is_bilingual:
            return None
        if self.spelling_habit(purpose.style) != self.spelling_habit(own.style):
            return None
        if self._has_plurals and not have_the_same_plurals(own.to, purpose.to):
            return None
        if any(value_of(leaf, purpose.source, purpose.to) != value for leaf, value in self._values):
            return None
        reused = copy(self)
        reused.purpose = purpose
        return reused

    def add(self, unit: Unit, value: Span, encode: Encode, entry: Entry | None = None) -> None:
        if unit.segment.text.strip():
            self.units.append(unit if unit.context or not unit.key else replace(unit, context=unit.key))
            self._slots.append(_Slot(value, encode, unit.segment.text))
            if entry:
                entry.keys.append(unit.key)

    def add_constant(self, unit: Unit, value: Span, encode: Encode, entry: Entry) -> None:
        if self.purpose.with_constants:
            self.units.append(replace(unit, is_constant=True))
            self._slots.append(_Slot(value, encode, unit.segment.text))
            entry.keys.append(unit.key)

    def add_string(self, unit: Unit, leaf: Leaf, value: Span, encode: Encode, entry: Entry) -> None:
        """Add a string as text, or as a value of the program.

        The target may have another, such as its own decimal mark.
        """
        own = value_of(leaf, self.purpose.source, self.purpose.to) if leaf.text.strip() else leaf.text
        if own is None:
            self.add(unit, value, encode, entry)
            return
        if leaf.text.strip():
            self._values.append((leaf, own))
        if own == leaf.text or self.purpose.is_translation:
            self.add_constant(unit, value, encode, entry)
        elif self.purpose.with_constants:
            self.add_constant(replace(unit, segment=Segment(own)), value, encode, entry)
            self._slots[-1].text = leaf.text
        else:
            self.fixed_edits.append((*value, encode(own)))

    def add_plural(self, key: str, forms: Mapping[str, Form], separator: str = "", is_ordinal: bool = False) -> None:
        """Add a unit for each form that the source has or the target needs. `separator` goes between two entries."""
        self._has_plurals = True
        given = {name: form.unit.segment for name, form in forms.items() if form.unit.segment.text.strip()}
        other = forms.get("other")
        is_as_given = self.purpose.is_translation or "other" not in given
        for name, segment in (given if is_as_given else plural_segments(given, self.purpose.to, is_ordinal)).items():
            form = forms.get(name, other)
            assert form
            unit = replace(form.unit, segment=segment, key=form_key(key, name), context=key, plural_form=name)
            unit.general_source = given["other"].text if "other" in given else ""
            unit.needs_count = not is_ordinal and needs_count(name, self.purpose.to)
            if name == "one" and not is_as_given and not is_ordinal and "zero" not in given:
                unit.with_count = singular_with_count(segment, given["other"], categories(self.purpose.to).get(name))
            self.units.append(unit)
            self._slots.append(
                _Slot(form.value, form.encode, form.unit.segment.text, None if name in forms else form, separator)
            )
            if name in forms:
                form.entry.keys.append(form_key(key, name))

    def edits(self, outcomes: Sequence[Outcome]) -> list[Edit]:
        edits = [] if self.purpose.is_translation else list(self.fixed_edits)
        for unit, slot, outcome in zip(self.units, self._slots, outcomes, strict=False):  # a subclass may have more
            if not isinstance(outcome, Target):
                continue
            if form := slot.copy_of:
                changes = [(*form.label, str(unit.plural_form)), (*slot.value, slot.encode(outcome.text))]
                start, end = form.entry.start, form.entry.end
                after = slot.separator + (self.indentation_at(start) or " ")
                edits.append((start, start, edited(self.text, changes, start, end) + after))
            elif outcome.text.startswith(VERBATIM) and self.purpose.with_constants:
                edits.append((*slot.value, outcome.text.removeprefix(VERBATIM)))
            elif outcome.text != slot.text:
                edits.append((*slot.value, slot.encode(outcome.text)))
        return edits

    def places(self) -> list[Span]:
        return [slot.value for slot in self._slots]

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        return self.encoded(edited(self.text, self.edits(outcomes)))
