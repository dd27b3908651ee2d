"""A heading's anchor is made from its words, so a heading that is linked to gets its old one written out."""

import re
from collections import Counter
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

# A link may stand in Markdown, in HTML or in a generator's tag. One anchor too many does no harm.
_FRAGMENT = re.compile(r"(?:(?<=[^\s#&{])|(?<=\]: ))#([\w%-]{1,300})")
_LARGEST_FILE = 5_000_000


def linked_fragments(text: str, folder: Path | None) -> set[str]:
    """Return those that a text links to, or any Markdown file in the folder."""
    return {unquote(fragment).lower() for fragment in _FRAGMENT.findall(text)} | (
        _in_folder(folder) if folder else set()
    )


@lru_cache(maxsize=4)
def _in_folder(folder: Path) -> set[str]:
    files = (file for file in folder.rglob("*.md*") if file.is_file() and file.stat().st_size < _LARGEST_FILE)
    return {fragment for file in files for fragment in linked_fragments(file.read_text("utf-8", "replace"), None)}


def with_anchor(heading: str, slug: str, may_have_html: bool) -> str:
    """An element works wherever HTML does. Hugo has a syntax of its own."""
    if "{#" in heading or "<a id=" in heading:
        return heading
    return f'<a id="{slug}"></a>{heading}' if may_have_html else f"{heading} {{#{slug}}}"


class Slugs:
    """GitHub's, which most site generators follow."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def next(self, heading: str) -> str:
        words = re.sub(r"\]\([^()]*\)|<[^<>]*>", "", heading).strip().lower()
        slug = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        self._seen[slug] += 1
        return slug if self._seen[slug] == 1 else f"{slug}-{self._seen[slug] - 1}"
