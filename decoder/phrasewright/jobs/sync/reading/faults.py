"""Tells the texts in a translated file that are no translations: copies of the source, stubs and tools' guesses."""

import re
from collections import Counter
from enum import StrEnum
from functools import cached_property

from phrasewright.files.checking import analysis_of, refusal_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import without_form
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.language.codes import base_language
from phrasewright.quality.checks.language import is_sentence
from phrasewright.quality.profiles import Profile

_LONGEST_NAME = 40
_STUB = re.compile(r"__(?:STRING_)?NOT_TRANSLATED__|TRANSLATE_ME\b.*", re.DOTALL)


class Fault(StrEnum):
    NONE = ""
    COPY = "copy"
    STUB = "stub"
    GUESS = "guess"
    STAND_IN = "missing"  # we wrote the source there, for want of a translation


class Faults:
    def __init__(self, pair: FilePair) -> None:
        self._pair = pair
        self._may_be_copy = base_language(pair.purpose.source) != base_language(pair.purpose.to)

    def of(self, unit: Unit, source: Unit) -> Fault:
        text = unit.existing or ""
        if source.is_constant or unit.is_approved:
            return Fault.NONE
        if _is_stub(text, unit, source):
            return Fault.STUB
        if self.is_the_source(unit, source):
            is_copy = is_sentence(analysis_of(source)) or (
                analysis_of(source).prose.words and self._is_a_copy_of_the_source
            )
            return Fault.COPY if is_copy and not self._is_used_as_a_name(text) else Fault.NONE
        if unit.is_guess:
            return Fault.GUESS
        if unit.is_reviewed:
            return Fault.NONE
        # Without --previous, msgmerge leaves no trace but another message's text, which may not fit.
        is_borrowed = self._pair.source.tools_borrow_texts and self._uses[text] > 1
        return Fault.GUESS if is_borrowed or refusal_of(source, text, Profile.CHECK) else Fault.NONE

    def is_the_source(self, unit: Unit, source: Unit) -> bool:
        return self._may_be_copy and (unit.existing or "").split() == source.segment.text.split()

    @cached_property
    def _uses(self) -> Counter[str]:
        """How many messages have each text. A plural's forms may be equal, and count once."""
        messages = {(without_form(unit.key), unit.existing or "") for unit in self._pair.texts.values()}
        return Counter(text for _, text in messages)

    def _is_used_as_a_name(self, text: str) -> bool:
        """A name is kept by translators within a translated sentence."""
        return len(text) < _LONGEST_NAME and text in self._translated_text

    @cached_property
    def _translated_text(self) -> str:
        sources = self._pair.strings
        texts = ((unit.existing or "", sources[key]) for key, unit in self._pair.texts.items() if key in sources)
        return "\n".join(text for text, source in texts if text.split() != source.segment.text.split())

    @cached_property
    def _is_a_copy_of_the_source(self) -> bool:
        """Then its single words were not left in English on purpose."""
        sentences = 0
        for key, unit in self._pair.texts.items():
            source = self._pair.strings.get(key)
            if source and not source.is_constant and not is_blank(unit.existing or ""):
                if unit.existing != source.segment.text:
                    return False
                sentences += is_sentence(analysis_of(source))
        return sentences >= 2


def _is_stub(text: str, unit: Unit, source: Unit) -> bool:
    """Extractors write one for a string that has no translation yet."""
    if text == source.segment.text or not ("_" in text or "." in text):
        return False
    key = without_form(unit.key)
    if text.startswith("__") and text[2:] in (key, unit.context, unit.segment.text, source.segment.text):
        return True
    is_key = text == key and " " not in key and bool(re.search(r"\w[._]\w", key))
    return is_key or bool(_STUB.fullmatch(text))
