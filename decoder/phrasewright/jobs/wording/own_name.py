"""The application's name, as its build file, its template's header or its store title gives it."""

import re
from collections.abc import Iterable
from pathlib import Path

from phrasewright.files.formats.document import Document
from phrasewright.files.formats.registry import HEAD_BYTES, read_file

_DECLARATIONS = {
    "meson.build": r"""\bproject\(\s*'([^']+)'""",
    "CMakeLists.txt": r"(?i)\bproject\(\s*\"?([\w-]+)",
    "configure.ac": r"AC_INIT\(\[?([\w -]+)",
    "settings.gradle": r"""rootProject\.name\s*=\s*["']([^"']+)""",
    "settings.gradle.kts": r"""rootProject\.name\s*=\s*"([^"]+)""",
    "package.json": r'"productName"\s*:\s*"([^"]+)"',
    "pubspec.yaml": r"(?m)^name: *(\w+)",
    "Cargo.toml": r'(?m)^name *= *"([^"]+)"',
    "fastlane/metadata/android/en-US/title.txt": r"\A\W*(\w[^:–\r\n]*?)(?: - |\s*[:–\r\n]|\s*\Z)",
}
_IN_A_HEADER = re.compile(r"Project-Id-Version: *([^\\\s]+(?: [A-Za-z]+)*)")


def declared_names(root: Path, documents: Iterable[Document]) -> set[str]:
    """Return the names that the sources use, in their spelling there. A build file mostly has it in small letters."""
    documents = list(documents)
    declared = {found[1] for each in documents if (found := _IN_A_HEADER.search(each.text, 0, 3000))}
    for name, pattern in _DECLARATIONS.items():
        path = root / name
        if path.is_file() and not path.is_symlink():
            declared.update(re.findall(pattern, read_file(path, HEAD_BYTES).decode(errors="replace"))[:1])
    wanted = set(map(_letters, declared))
    texts = (unit.segment.text for each in documents for unit in each.units if len(unit.segment.text) < 50)
    # It must stand alone or after "About" somewhere, or else it may be only a word that the project is named after.
    labels = (re.sub(r"^_?About ", "", text) for text in texts)
    return {label for label in labels if label[:1].isupper() and label[-1].isalnum() and _letters(label) in wanted}


def _letters(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()
