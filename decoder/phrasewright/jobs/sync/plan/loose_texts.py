"""The texts whose source is no longer at their key. Each may go to one string that has that source now."""

from collections import defaultdict
from collections.abc import Iterable

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import form_suffix
from phrasewright.jobs.sync.plan.changed_sources import fits
from phrasewright.jobs.sync.reading.authors import News, Text
from phrasewright.jobs.sync.reading.file_pair import is_blank
from phrasewright.jobs.sync.record.digests import source_digest
from phrasewright.text.spelling import gist


class LooseTexts:
    def __init__(self, texts: Iterable[Text]) -> None:
        self._by_source: dict[str, list[Text]] = defaultdict(list)
        self.claimed: set[Text] = set()
        for text in texts:
            # What was pruned never had a source, and returns to its key.
            self._by_source[text.record.source or f"{text.file} {text.key}"].append(text)
            if text.record.source_text and not text.record.is_ours:
                self._by_source[gist(text.record.source_text)].append(text)

    def candidates(self, file: str, source: Unit) -> list[Text]:
        """Return those that could serve this source, best first."""
        if not self._by_source or is_blank(source.segment.text):
            return []
        found = self._by_source.get(source_digest(source), []) + self._by_source.get(gist(source.segment.text), [])
        found = [text for text in found if _may_serve(text, file, source)]
        found += self._by_source.get(f"{file} {source.key}", [])

        def rank(text: Text) -> tuple[bool, ...]:
            return text.record.is_ours, text.news is News.CAME_BACK, text.key != source.key, text.file != file

        return sorted((text for text in found if text not in self.claimed), key=rank)


def _may_serve(text: Text, file: str, source: Unit) -> bool:
    if source.is_constant:
        # A value such as `true` says nothing about where it belongs.
        return text.file == file and last_name(text.key) == last_name(source.key) and fits(text.record, source)
    return form_suffix(text.key) == form_suffix(source.key) and fits(text.record, source)


def last_name(key: str) -> str:
    return key.rpartition(".")[2].rstrip("0123456789")
