"""Brings locks of formats 1 and 2 up to format 3. A merge can leave lines of several formats in one lock."""

from collections.abc import Callable, Iterable

from phrasewright.files.formats.document import Unit
from phrasewright.jobs.sync.record.digests import digest, file_digest, source_digest, target_digest
from phrasewright.jobs.sync.record.lines import NONE, Line, unquoted
from phrasewright.jobs.sync.record.records import WHOLE_FILE, FileRecords, Record


def in_format_3(line: Line, sources: dict[str, str]) -> Line:
    """Format 2 had the source in each record of a person's. It goes into `sources`."""
    details = line.details
    if details[0] in ("source", "outline", "earlier") or len(details) == 3:
        return line
    if len(details) < 3:
        return line._replace(details=_details_of_format_1(line))
    place = 5 if details[0] == "aside" else 3
    if len(details) == 6:
        return line  # it is set aside, and has no source
    sources[line.source] = unquoted(details[place])
    return line._replace(details=details[:place] + details[place + 1 :])


def _details_of_format_1(line: Line) -> tuple[str, ...]:
    """It also called translators' own fuzzy text "machine". Only a confidence shows that the model wrote a text."""
    author, *confidence = line.details
    if author == "machine" and not confidence and line.key != WHOLE_FILE:
        author = "unknown"
    return author, confidence[0] if confidence else NONE, "unread"


def has_format_1(records: FileRecords) -> bool:
    return any(record.is_format_1 for several in records.by_key.values() for record in several)


def migrated(
    records: FileRecords,
    source_file: bytes,
    sources: Iterable[Unit],
    texts: Iterable[Unit],
    marks_our_text: bool,
    is_no_translation: Callable[[Unit, Unit], object],
) -> FileRecords:
    """Complete the records of format 1 from the files that they describe.

    That format took its digests of texts as they were spelled. It kept neither sources nor marks for review, and it
    adopted whatever it found, even a copy of the source.
    """
    text_by_digest = {digest(unit.existing or ""): unit for unit in texts}
    source_by_digest = {digest(unit.segment.text): unit for unit in sources}
    respellings = {digest(each): each for source in source_by_digest for each in _respellings(source_by_digest[source])}

    def completed(record: Record) -> Record | None:
        text = text_by_digest.get(record.target)
        source = source_by_digest.get(record.source)
        if text and source and record.confidence is None and record.author != "failed":
            is_adopted_anew = is_no_translation(text, source)
            if is_adopted_anew:
                return None
        if source:
            record = record._replace(source=source_digest(source), source_text=source.segment.text)
        elif record.source == digest(source_file):
            record = record._replace(source=file_digest(source_file))
        else:
            record = record._replace(source_text=respellings.get(record.source))
        if text:
            record = record._replace(target=target_digest(text.existing or "", text))
        return record._replace(is_format_1=False, is_marked=marks_our_text and record.confidence is not None)

    by_key = {}
    for key, several in records.by_key.items():
        if kept := [new for old in several if (new := completed(old) if old.is_format_1 else old)]:
            by_key[key] = kept
    return FileRecords(by_key, records.outlines, records.earlier)


def _respellings(source: Unit) -> list[str]:
    """Return what a source may have been, if it has changed only in case or final punctuation since."""
    bare = source.segment.text.strip().rstrip(".!:…")
    cases = dict.fromkeys([bare, bare.lower(), bare.capitalize(), bare.title(), bare[:1].upper() + bare[1:]])
    return [case + end for case in cases for end in ("", ".", "!", ":", "...", "…")]
