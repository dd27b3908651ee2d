"""Reads the evaluation sets from a data folder; docs/background/benchmarks.md gives its layout."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from phrasewright.evaluation.constraints import without_tags
from phrasewright.files.memories.corpora import Corpus
from phrasewright_client.segments import Segment

MARKUP_SETS = ["glossary-dev", "salesforce-dev", "eurlex-dev"]


@dataclass(frozen=True)
class EvaluationSet:
    segments: list[Segment]
    references: list[str]
    to: str = "de"

    def plain(self, texts: list[str]) -> list[str]:
        """Sources, references or outputs of this set, as text without tags."""
        return [without_tags(text) for text in texts] if self.segments[0].markup == "xml" else texts

    @property
    def plain_sources(self) -> list[str]:
        return self.plain([segment.text for segment in self.segments])


def load(folder: Path, name: str, limit: int | None = None) -> EvaluationSet:
    """With a limit, that many segments, evenly spaced."""
    language = "fr" if name.endswith("enfr") else "en" if name.startswith("multi30k/") else "de"
    if name.startswith("multi30k/"):
        pairs = list(Corpus.find([str(folder / name)], "de", "en"))
        segments, references = [Segment(source) for source, _ in pairs], [target for _, target in pairs]
    elif name.startswith("newstest"):
        segments = [Segment(line) for line in _lines(folder / "wmt" / f"{name}.en")]
        references = _lines(folder / "wmt" / f"{name}.{language}")
    elif name == "software":
        files = sorted((folder / "software/dev").glob("*.de.jsonl.gz"))
        records = [json.loads(line) for file in files for line in gzip.decompress(file.read_bytes()).splitlines()]
        segments, references = [Segment(each["source"]) for each in records], [each["target"] for each in records]
    elif name in MARKUP_SETS:
        segments = [Segment(line, "xml") for line in _lines(folder / "markup" / f"{name}.en")]
        references = _lines(folder / "markup" / f"{name}.de")
    elif name.startswith("iate"):
        records = [json.loads(line) for line in _lines(folder / "terms" / f"{name}.jsonl")]
        segments = [Segment(record["source"], terms=[tuple(term) for term in record["terms"]]) for record in records]
        references = [record["reference"] for record in records]
    else:
        units = ElementTree.parse(folder / "files" / f"{name}.de.xliff").iterfind(".//{*}trans-unit")
        pairs = [(unit.findtext("{*}source", ""), unit.findtext("{*}target", "")) for unit in units]
        segments = [Segment(source) for source, target in pairs if target]
        references = [target for _, target in pairs if target]
    count = limit or len(segments)
    return EvaluationSet(spread(segments, count), spread(references, count), language)


def _lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def spread(items: list, count: int) -> list:
    """An evenly spaced sample, since a test set's documents differ in sentence length."""
    return [items[index * len(items) // count] for index in range(count)] if count < len(items) else items
