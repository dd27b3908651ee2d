"""Every file format, and the choice of one by a file's name and content."""

from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.android import AndroidStrings
from phrasewright.files.formats.apple_strings import AppleStrings
from phrasewright.files.formats.conflicts import refuse_conflict_markers
from phrasewright.files.formats.document import Document, Purpose
from phrasewright.files.formats.docx import Docx
from phrasewright.files.formats.fluent_resource import FluentResource
from phrasewright.files.formats.html_page import HtmlPage
from phrasewright.files.formats.ini import Ini
from phrasewright.files.formats.json_resource import JsonResource
from phrasewright.files.formats.markdown_page import MarkdownPage
from phrasewright.files.formats.mdx_page import MdxPage
from phrasewright.files.formats.php import PhpArray
from phrasewright.files.formats.plain import JsonLines, PlainText
from phrasewright.files.formats.po import Po
from phrasewright.files.formats.properties import Properties
from phrasewright.files.formats.qt import QtLinguist
from phrasewright.files.formats.resx import Resx
from phrasewright.files.formats.script import Json5, ScriptModule
from phrasewright.files.formats.stringsdict import StringsDict
from phrasewright.files.formats.subtitles import SubRip, WebVtt
from phrasewright.files.formats.toml_resource import TomlResource
from phrasewright.files.formats.xaml import XamlDictionary
from phrasewright.files.formats.xcstrings import XcStrings
from phrasewright.files.formats.xliff1 import Xliff1
from phrasewright.files.formats.xliff2 import Xliff2
from phrasewright.files.formats.yaml_resource import YamlResource

MAX_FILE_BYTES = 100_000_000
HEAD_BYTES = 65_536  # what a format sees of a file, to recognize it

# Of two with one name or suffix, the first that recognizes a file reads it.
_ALL: list[type[Document]] = [
    Xliff2,
    Xliff1,
    Po,
    HtmlPage,
    JsonResource,
    AndroidStrings,
    AppleStrings,
    StringsDict,
    XcStrings,
    YamlResource,
    TomlResource,
    Properties,
    Ini,
    Resx,
    XamlDictionary,
    QtLinguist,
    FluentResource,
    PhpArray,
    ScriptModule,
    Json5,
    MarkdownPage,
    MdxPage,
    Docx,
    SubRip,
    WebVtt,
    PlainText,
    JsonLines,
]
FORMATS = {each.name: each for each in _ALL}
SUFFIXES = list(dict.fromkeys(suffix for each in _ALL for suffix in each.suffixes))

# Translating these as plain lines would destroy them.
_STRUCTURED = frozenset(
    """.tmx .tbx .xls .xlsx .doc .pptx .ppt .odt .ods .odp .rtf .pdf .epub .zip .mo .qm .rc .rst .adoc
    .asciidoc .tex
    .jsx .tsx .vue .svelte .py .rb .java .kt .swift .c .cpp .h .go .rs .lua .dart .cfg .conf .csv
    .tsv .plist .svg .dita .ditamap .idml .ipynb .ass .ssa .ttml .sbv .dtd .wxl .storyboard .xib
    .css .erb .twig .sql .sh""".split()
)


def format_of(path: Path, head: bytes | None = None) -> type[Document] | None:
    """Return a file's format. With no `head`, the suffix alone decides."""
    fitting = (each for each in _ALL if path.suffix.lower() in each.suffixes)
    return next((each for each in fitting if head is None or each.recognizes(head[:HEAD_BYTES])), None)


def is_structured(path: Path) -> bool:
    """Say whether it may be a locale file, in a format that we read or in another."""
    return path.suffix.lower() in _STRUCTURED or path.suffix.lower() in SUFFIXES


def refuse_if_structured(path: Path) -> None:
    """Refuse a file that no format reads, if reading it as lines would destroy it."""
    suffix, advice = path.suffix.lower(), "--format names another type, and --markup reads one segment a line"
    if known := format_of(path):
        raise InputError(f"this kind of {suffix} file is not supported, only the format {known.name}; {advice}")
    if suffix in _STRUCTURED:
        raise InputError(f"{suffix} files are not supported; {advice}")


def read_file(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, limit) + 1 if path.is_file() else limit + 1)


def read_document(data: bytes, format_name: str, purpose: Purpose) -> Document:
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is too large; the limit is {MAX_FILE_BYTES:,} bytes")
    named = [each for each in _ALL if each.name == format_name]
    reader = next((each for each in named[:-1] if each.recognizes(data[:HEAD_BYTES])), named[-1])
    refuse_conflict_markers(data, may_be_quoted=reader.has_code_fences)
    return reader(data, purpose)
