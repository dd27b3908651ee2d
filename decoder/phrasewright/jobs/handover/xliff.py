"""Tasks as XLIFF 2.0, for a CAT tool. A note holds what names the string, so no tool has to keep anything else."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pydantic import ValidationError

from phrasewright.errors import InputError
from phrasewright.files.formats.xml_file import XmlFile, local_name
from phrasewright.jobs.handover.task import Answer, Task

_OWN_NOTE = "phrasewright"
_NAMING = set(Answer.model_fields) - {"translation"}
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def written(tasks: Sequence[Task], source_language: str) -> bytes:
    languages = sorted({task.language for task in tasks})
    if len(languages) > 1:
        raise InputError(f"an XLIFF file has one target language; choose one of {', '.join(languages)} with --to")
    root = Element("xliff", xmlns="urn:oasis:names:tc:xliff:document:2.0", version="2.0")
    root.attrib |= {"srcLang": source_language.replace("_", "-"), "trgLang": languages[0].replace("_", "-")}
    for number, (name, own) in enumerate(groupby(enumerate(tasks, 1), key=lambda each: each[1].file), 1):
        file = SubElement(root, "file", id=f"f{number}", original=name)
        file.extend(_unit(*each) for each in own)
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode")).replace("\r", "&#13;")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _unit(number: int, task: Task) -> Element:
    unit = Element("unit", {"id": f"u{number}", "name": task.key, "xml:space": "preserve"})
    notes = SubElement(unit, "notes")
    hidden = {"file", "key", "language", "source", "translation", "equal_sources"}
    for name, value in task.model_dump(exclude_defaults=True, exclude=hidden).items():
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        SubElement(notes, "note", category=name).text = f"{name.replace('_', ' ')}: {shown}"
    SubElement(notes, "note", category=_OWN_NOTE, priority="10").text = json.dumps(task.model_dump(include=_NAMING))
    segment = SubElement(unit, "segment", state="initial")
    SubElement(segment, "source").text = task.source
    SubElement(segment, "target")
    return unit


def answers(data: bytes) -> Iterator[Answer | str]:
    """Yield each unit's answer, or what is wrong with the unit. A tool may have cut a unit into sentences."""
    for unit in XmlFile(data).root.iterfind(".//{*}unit"):
        try:
            answer = Answer.model_validate_json(unit.findtext(f".//{{*}}note[@category='{_OWN_NOTE}']", ""))
        except ValidationError:
            yield f"unit {unit.get('name') or unit.get('id')!r}: its {_OWN_NOTE} note is gone or changed"
            continue
        parts = [_text_of(part) for part in unit if local_name(part) in ("segment", "ignorable")]
        if all(parts):
            answer.translation = "".join(parts)
        elif any(map(str.strip, parts)):
            yield f"unit {answer.key!r}: only some of its segments are translated"
            continue
        yield answer


def _text_of(part: Element) -> str:
    shown = part.find("{*}target")
    if shown is None and local_name(part) == "ignorable":
        shown = part.find("{*}source")
    return "" if shown is None else "".join(shown.itertext())
