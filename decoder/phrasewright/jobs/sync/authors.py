"""Who wrote each text of a translated file, and for which source."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import without_form
from phrasewright.files.memories.memory import problem_with
from phrasewright.jobs.sync.lock import Aside, Record, digest
from phrasewright.jobs.sync.pair import FilePair, is_blank
from phrasewright.jobs.sync.wording import source_digest, spelling, words_of
from phrasewright.language.codes import base_language
from phrasewright.language.en import FUNCTION_WORDS

_LONGEST_NAME = 40
_STUB = re.compile(r"__(?:STRING_)?NOT_TRANSLATED__|TRANSLATE_ME\b.*", re.DOTALL)


@dataclass(eq=False)
class Text:
    """A translation, where it stands now."""

    file: str
    key: str
    text: str
    record: Record
    line: int = 0
    is_constant: bool = False
    is_known: bool = True  # the lock has seen its key
    news: str = ""  # what has happened since: "adopted", "edited", "approved" or "conflict"
    fault: str = ""  # why it is no translation: "copy", "stub", "guess" or "missing"
    aside: Aside | None = None  # if it is in the lock, and in no file


def digests_of(unit: Unit) -> tuple[str, str]:
    """Format 1 took the digest of a text as it was spelled."""
    text = unit.existing or ""
    as_spelled = digest(text)
    alike = spelling(text, unit)
    return as_spelled if alike == text else digest(alike), as_spelled


def record_for(source: Unit, record: Record) -> Record:
    """The record of a text that translates this source."""
    text = None if record.is_ours else source.segment.text
    if record.source_text == text and record.source == source_digest(source) and not record.is_outdated:
        return record
    return record._replace(source=source_digest(source), source_text=text, is_outdated=False)


def translates(record: Record, source: Unit) -> bool:
    return record.source == source_digest(source) or record.source == digest(source.segment.text)


class Strays:
    """Records whose text is no longer in its place. It may have been moved by hand, with its key or its file."""

    def __init__(self) -> None:
        self._by_target: dict[str, list[tuple[str, Record]]] = defaultdict(list)

    def add(self, records: dict[str, list[Record]], texts: dict[str, Unit]) -> None:
        for key, several in records.items():
            present = digests_of(texts[key]) if key in texts else ()
            for record in several:
                if record.target not in present:
                    self._by_target[record.target].append((key, record))

    def find(self, unit: Unit, source: Unit | None) -> Record | None:
        found = [each for name in set(digests_of(unit)) for each in self._by_target.get(name, ())]
        found.sort(key=lambda each: each[1].is_ours)  # in doubt, it is a person's
        for _, record in found:
            if source and translates(record, source):
                return record
        for key, record in found:
            # msgmerge gives a text to the most similar new message, and marks it.
            if key == unit.key or not unit.is_reviewed:
                return record
        return None


class Authors:
    """`marks_our_text` says whether the project has our text marked for review, which format 1 did not record."""

    def __init__(self, pair: FilePair, strays: Strays, marks_our_text: bool) -> None:
        self._pair = pair
        self._strays = strays
        self._marks_our_text = marks_our_text
        self._may_be_copy = base_language(pair.purpose.source) != base_language(pair.purpose.to)
        self._is_all_copied = self._is_a_copy_of_the_source()

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(_by_message(self._pair.texts.values()))

    def texts(self) -> dict[str, Text]:
        found = {}
        for key, unit in self._pair.texts.items():
            source = self._pair.strings.get(key)
            if not is_blank(unit.existing or "") or source is None or source.is_constant:
                found[key] = self._identify(unit, source)
        return found

    def _identify(self, unit: Unit, source: Unit | None) -> Text:
        records = self._pair.records.by_key.get(unit.key, [])
        digests = digests_of(unit)
        text = Text(self._pair.name, unit.key, unit.existing or "", Record("", digests[0], "person"), unit.line)
        text.is_constant = unit.is_constant
        unchanged = [record for record in records if record.target in digests]
        if unchanged:
            self._as_recorded(text, unit, source, _best(unchanged, unit, source))
        elif stray := self._strays.find(unit, source):
            self._as_recorded(text, unit, source, stray)
        elif records:
            self._as_edited(text, unit, source, _best(records, unit, source))
        elif source:
            self._as_new(text, unit, source)
        text.is_known = bool(text.record.source)
        # Marking an outdated text takes its state away, which returns if its source does.
        is_approved = unit.is_approved or (text.record.is_outdated and text.record.is_approved)
        record = text.record
        if (record.target, record.is_marked, record.is_approved) != (digests[0], not unit.is_reviewed, is_approved):
            text.record = record._replace(target=digests[0], is_marked=not unit.is_reviewed, is_approved=is_approved)
        return text

    def _as_recorded(self, text: Text, unit: Unit, source: Unit | None, record: Record) -> None:
        text.record = record
        was_marked = record.is_marked
        if was_marked is None:
            was_marked = self._marks_our_text and record.confidence is not None and self._pair.source.is_bilingual
        is_approval = (was_marked and unit.is_reviewed) or (unit.is_approved and record.author != "person")
        if is_approval:
            text.record = record._replace(author="person", confidence=None)
            text.news = "approved"
            if source and (record.is_outdated or self._shows_source(unit, source)):
                text.record = record_for(source, text.record)
        elif record.author == "failed":
            text.fault = "missing"
        elif source and record.is_marked is None and record.confidence is None:
            # Format 1 adopted whatever it found.
            text.fault = self._fault(unit, source)

    def _as_edited(self, text: Text, unit: Unit, source: Unit | None, record: Record) -> None:
        text.news = "edited"
        text.record = Record(record.source, "", "person", source_text=record.source_text)
        if source is None or (source.is_constant and not unit.is_constant):
            return
        has_changed = not translates(record, source)
        fault = self._fault(unit, source)
        # To put the English back, over our translation, is a person's choice.
        if fault and (fault != "copy" or has_changed):
            text.fault = fault
        elif source.is_constant and text.text == source.segment.text:
            text.record = record_for(source, text.record._replace(author="machine"))
        elif has_changed and not record.is_outdated and not source.is_constant:
            text.news = "conflict"
        else:
            text.record = record_for(source, text.record)

    def _as_new(self, text: Text, unit: Unit, source: Unit) -> None:
        text.news = "adopted"
        if source.is_constant and text.text == source.segment.text:
            text.record = text.record._replace(author="machine")
        elif not unit.is_reviewed:
            text.record = text.record._replace(author="unknown")
        text.fault = self._fault(unit, source)
        has_own_source = self._pair.source.is_bilingual and not self._pair.source.holds_source_text
        # A bilingual file says what it translates.
        translated = unit if has_own_source and not self._shows_source(unit, source) else source
        text.record = record_for(translated, text.record)

    def _shows_source(self, unit: Unit, source: Unit) -> bool:
        is_bilingual = self._pair.source.is_bilingual
        return is_bilingual and spelling(unit.segment.text, unit) == spelling(source.segment.text, source)

    def _fault(self, unit: Unit, source: Unit) -> str:
        text = unit.existing or ""
        if source.is_constant or unit.is_approved:
            return ""
        if self._is_stub(text, unit, source):
            return "stub"
        if self._may_be_copy and text.split() == source.segment.text.split():
            is_copy = is_sentence(text) or (self._is_all_copied and words_of(text))
            return "copy" if is_copy and not self._is_used_as_a_name(text) else ""
        if unit.is_guess:
            return "guess"
        # Without --previous, msgmerge leaves no trace but another message's text, which may not fit.
        is_borrowed = self._pair.source.name == "po" and self._uses[text] > 1
        if not unit.is_reviewed and (is_borrowed or problem_with(source, text, tags=False)):
            return "guess"
        return ""

    def _is_used_as_a_name(self, text: str) -> bool:
        """As "Plan to Eat" is, where a translator has kept it within a translated sentence."""
        return len(text) < _LONGEST_NAME and text in self._translated_text

    @cached_property
    def _translated_text(self) -> str:
        sources = self._pair.strings
        texts = ((unit.existing or "", sources[key]) for key, unit in self._pair.texts.items() if key in sources)
        return "\n".join(text for text, source in texts if text.split() != source.segment.text.split())

    def _is_stub(self, text: str, unit: Unit, source: Unit) -> bool:
        """What extractors write for a string that has no translation yet."""
        if text == source.segment.text:
            return False
        key = without_form(unit.key)
        if text.startswith("__") and text[2:] in (key, unit.context, unit.segment.text, source.segment.text):
            return True
        is_key = text == key and " " not in key and bool(re.search(r"\w[._]\w", key))
        return is_key or bool(_STUB.fullmatch(text))

    def _is_a_copy_of_the_source(self) -> bool:
        """Then its single words were not left in English on purpose."""
        sentences = 0
        for key, unit in self._pair.texts.items():
            source = self._pair.strings.get(key)
            if source and not source.is_constant and not is_blank(unit.existing or ""):
                if unit.existing != source.segment.text:
                    return False
                sentences += is_sentence(source.segment.text)
        return sentences >= 2


def _by_message(units: Iterable[Unit]) -> list[str]:
    """Each text once for each message that has it, since a plural's forms may be equal."""
    return [text or "" for _, text in {(without_form(unit.key), unit.existing) for unit in units}]


def is_sentence(text: str) -> bool:
    """A name such as "Google Play Store" is none."""
    untagged = re.sub(r"<[^<>]*>|(?<!\w):\w+", " ", text)  # and without Laravel's variables
    words = words_of(re.sub(r"\S*\w[+/_.@]+\w\S*", " ", untagged))  # without the names of files and formats
    if len(words) == 2:
        return words[1].islower() and " " in text and text.rstrip().endswith((".", "!", "?"))
    after_article = words[1:] if words[:1] == ["The"] else words  # as in "The Document Foundation"
    has_grammar = any(word.lower() in FUNCTION_WORDS for word in after_article)
    has_spaces = text.count(" ") >= 2
    return len(words) > 2 and has_spaces and (has_grammar or sum(word.islower() for word in words) >= 2)


def _best(records: Sequence[Record], unit: Unit, source: Unit | None) -> Record:
    """Of several, after a merge or a killed run."""
    if len(records) == 1:
        return records[0]

    def fit(record: Record) -> tuple[bool, ...]:
        is_current = source is not None and translates(record, source)
        return is_current, record.author == "person", bool(record.is_marked) != unit.is_reviewed, record.is_outdated

    return max(records, key=fit)
