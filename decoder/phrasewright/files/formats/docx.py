"""Word documents: the body, headers, footers, notes and text boxes. Comments and deleted text are left as they are."""

import io
import re
import shutil
import zipfile
import zlib
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Outcome, Target, Unit
from phrasewright.files.formats.docx_direction import left_to_right, right_to_left, with_complex_script_formats
from phrasewright.files.formats.docx_paragraph import Paragraph
from phrasewright.files.formats.xml_file import XmlFile, with_attributes
from phrasewright.language.codes import base_language, script_of, with_region
from phrasewright.language.table import is_right_to_left
from phrasewright.text.edits import Edit, Span, edited
from phrasewright_client.segments import Segment

MAX_UNPACKED_BYTES = 300_000_000
MAX_TEXT_BYTES = 50_000_000
MAX_TAGS = 1_000_000

_TEXT_PART = re.compile(r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml")
_WITH_LANGUAGE = ("word/styles.xml", "word/settings.xml")
_BYTES_A_TAG = 250  # of memory, once it is parsed
_LANGUAGE = re.compile(rb'<(\w+:(?:lang|themeFontLang))\b[^>]*?\s\w+:val="([\w-]+)[^>]*>')


class Docx(Document):
    """A unit's line is its paragraph's number."""

    name = "docx"
    has_portable_texts = False  # its codes are numbered by their place
    suffixes = (".docx", ".dotx")
    has_keys = False

    def decoded(self) -> tuple[str, str]:
        return "", "utf-8"

    def read(self) -> None:
        with _opened(self.data) as archive:
            texts = _text_parts(archive)
        tags = sum(data.count(b"<") for _, data in texts)
        if tags > MAX_TAGS:
            raise InputError(f"the document is too large: its text has {tags:,} tags, and the limit is {MAX_TAGS:,}")
        self.unpacked_size = sum(len(data) for _, data in texts) + _BYTES_A_TAG * tags
        self._parts: dict[str, tuple[XmlFile, list[Paragraph], int]] = {}
        if not texts:
            raise InputError("not a Word document: it has no word/document.xml")
        for name, data in sorted(texts):
            try:
                file = XmlFile(data)
            except InputError as error:
                raise InputError(f"{name}, {error}") from error
            namespace = file.root.tag.partition("}")[0]
            paragraphs = [
                each for each in map(partial(Paragraph, file), file.root.iter(f"{namespace}}}p")) if each.text
            ]
            self._parts[name] = file, paragraphs, len(self.units)
            first = len(self.units) + 1
            self.units += [
                Unit(Segment(each.text, "xml"), number, note=name, syntax="plain")
                for number, each in enumerate(paragraphs, first)
            ]

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        if all(
            not isinstance(o, Target) or o.text == u.segment.text for u, o in zip(self.units, outcomes, strict=True)
        ):
            return self.data
        output = io.BytesIO()
        with _opened(self.data) as original, zipfile.ZipFile(output, "w") as archive:
            for member in original.infolist():
                if member.filename in (*self._parts, *_WITH_LANGUAGE):
                    archive.writestr(copy(member), self._written(member.filename, original, outcomes))
                    continue
                # Pictures may be large once they are unpacked, so they only pass through.
                with original.open(member) as packed, archive.open(copy(member), "w") as copied:
                    shutil.copyfileobj(packed, copied)
        return output.getvalue()

    def _written(self, name: str, original: zipfile.ZipFile, outcomes: Sequence[Outcome]) -> bytes:
        if name in self._parts:
            file, paragraphs, first = self._parts[name]
            data = _part(file, paragraphs, outcomes[first : first + len(paragraphs)])
        else:
            data = original.read(name)
        data = _LANGUAGE.sub(self._relabelled, data)
        if is_right_to_left(self.purpose.to):
            return with_complex_script_formats(right_to_left(data) if name in self._parts else data)
        return left_to_right(data) if is_right_to_left(self.purpose.source) else data

    def _relabelled(self, mark: re.Match[bytes]) -> bytes:
        """Set the new language, or Word would check the spelling in the source language."""
        if base_language(mark[2].decode()) != base_language(self.purpose.source):
            return mark[0]
        to = self.purpose.to
        # Word keeps a language for each of three groups of scripts.
        group = "val"
        if is_right_to_left(to) or script_of(to) in ("Thai", "Deva"):
            group = "bidi"
        elif script_of(to) in ("Jpan", "Kore", "Hans", "Hant"):
            group = "eastAsia"
        prefix = mark[1].decode().partition(":")[0]
        return with_attributes(mark[0].decode(), {f"{prefix}:{group}": with_region(to)}).encode()


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield archive
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"not a Word document that can be read ({error}); is it encrypted, or a .doc?") from error


def _text_parts(archive: zipfile.ZipFile) -> list[tuple[str, bytes]]:
    members = archive.infolist()
    texts = [each for each in members if _TEXT_PART.fullmatch(each.filename)]
    held = texts + [each for each in members if each.filename in _WITH_LANGUAGE]
    if (
        sum(each.file_size for each in held) > MAX_TEXT_BYTES
        or sum(each.file_size for each in members) > MAX_UNPACKED_BYTES
    ):
        limits = f"{MAX_UNPACKED_BYTES:,} bytes unpacked, and {MAX_TEXT_BYTES:,} for its text"
        raise InputError(f"the document is too large; the limit is {limits}")
    return [(each.filename, archive.read(each)) for each in texts]


def _part(file: XmlFile, paragraphs: Sequence[Paragraph], outcomes: Sequence[Outcome]) -> bytes:
    """Write a part from its last paragraph back, since a text box's come after the one that holds them."""
    edits: list[Edit] = []  # the outermost so far, last first

    def stretch(span: Span) -> str:
        first, last = (bisect_left(edits, -place, key=lambda edit: -edit[0]) for place in (span[1] - 1, span[0] - 1))
        return edited(file.text, edits[first:last], *span)

    for paragraph, outcome in reversed(list(zip(paragraphs, outcomes, strict=True))):
        if isinstance(outcome, Target) and outcome.text != paragraph.text:
            text = paragraph.written(outcome.text, stretch)
            while edits and edits[-1][0] < paragraph.span[1]:
                edits.pop()
            edits.append((*paragraph.span, text))
    return edited(file.text, edits).encode(file.encoding, "xmlcharrefreplace")
