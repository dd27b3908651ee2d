"""Opens a file with the reader that its extension, or the user, names."""

from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document
from phrasewright.files.formats.html_page import HtmlPage
from phrasewright.files.formats.json_resource import JsonResource
from phrasewright.files.formats.plain import JsonLines, PlainText
from phrasewright.files.formats.po import Po
from phrasewright.files.formats.xliff1 import Xliff1
from phrasewright.files.formats.xliff2 import Xliff2
from phrasewright.files.xml_file import XmlFile, local_name
from phrasewright_client.segments import Markup

MAX_FILE_BYTES = 100_000_000
FORMATS = {
    "xliff": ".xlf .xliff .sdlxliff .mxliff .mqxliff",
    "po": ".po .pot",
    "html": ".html .htm .xhtml",
    "json": ".json .arb",
    "text": ".txt .text",
    "jsonl": ".jsonl .ndjson",
}


def format_of(path: Path) -> str | None:
    return next((name for name, suffixes in FORMATS.items() if path.suffix.lower() in suffixes.split()), None)


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_FILE_BYTES) + 1 if path.is_file() else MAX_FILE_BYTES + 1)


def read_document(data: bytes, format_name: str, to: str, markup: Markup = "text") -> Document:
    """`markup` is for the formats with one segment a line."""
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is too large; the limit is {MAX_FILE_BYTES:,} bytes")
    if format_name in ("text", "jsonl"):
        return (PlainText if format_name == "text" else JsonLines)(data, markup)
    if format_name != "xliff":
        return {"po": Po, "html": HtmlPage, "json": JsonResource}[format_name](data, to)
    file = XmlFile(data)
    if local_name(file.root) != "xliff":
        raise InputError(f"line 1: not XLIFF: its root element is <{local_name(file.root)}>")
    return (Xliff2 if file.root.get("version", "").startswith("2") else Xliff1)(file, to)
