""".NET. A form's .resx file holds the properties of its controls beside their text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles, items_in

_PROPERTY = re.compile(
    r"\.(?:AccessKey|Key|Modifiers|ImageKey|Font\w*|Glyph|\w*Uri|\w*Width|\w*Height|\w*Colou?r|Foreground|Background"
    r"|Margin|Padding|Visibility|FlowDirection|\w*Alignment|Mask|\w*Format)$"
)
_TWO_WORDS = re.compile(r"\b[^\W\d_]{2,}\b[^\w\n]* (?!tt\b|dd+\b|yy+\b|hh\b|mm\b)[a-z]{2,}\b")


class DotNet(Framework):
    unnamed_sources = {r"((?:.*/|)[^/.]+)\.resx": r"\1.{lang}.resx"}  # noqa: RUF012

    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        """Playnite and its extensions have LocSource.xaml beside de_DE.xaml."""
        return (
            Layout(name, name.replace("LocSource", "{posix}")) for name in names if name.endswith("/LocSource.xaml")
        )

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        """An older project file names each translation."""
        for found in project.matching(r"(.*/|)[^/]+\.(?:cs|vb)proj"):
            families: dict[tuple[str, str], list[str]] = defaultdict(list)
            for name in project.translated(rf"^{re.escape(found[1])}.*\.(?:resx|xaml)$"):
                parts = re.fullmatch(r"(.*[./]|)[\w-]+(\.\w+)", name.removeprefix(found[1]))
                families[(parts[1], parts[2]) if parts else ("", "")].append(name)
            text = project.read(found[0]) if families else ""
            for (stem, suffix), serves in families.items():
                path = re.escape(stem).replace("/", r"[/\\]") + r"(?P<name>[a-z]{2,3}(?:[-_]\w+)*)" + re.escape(suffix)
                item = rf'(?s)<(?P<tag>\w+) Include="{path}"\s*(?:/>|>.*?</(?P=tag)>)'
                items = list(re.finditer(item, text))
                written = partial(_item_like, items[-1]) if items else None
                yield LanguageList(found[0], text, items, serves, "\n    ", "own", written)
            if place := re.search(r"<SatelliteResourceLanguages>(?P<items>[^<$]+)<", text):
                serves = [name for names in families.values() for name in names]
                yield LanguageList(found[0], text, items_in(text, place, r"(?P<name>[\w-]+)"), serves, ";", "own")


def _item_like(item: re.Match[str], name: str) -> str:
    """An item may name its language again, as its culture or in its logical name."""
    return re.sub(rf"""(?<=[./\\>"]){re.escape(item["name"])}(?=[.<"])""", name, item[0])


def is_designers(name: str, text: str, is_in_a_form: bool) -> bool:
    """Say whether an entry is a property that holds no text.

    Elsewhere than in a form, `Errors.InvalidFormat` is a key.
    """
    if name.startswith(">>"):
        return True
    if not _PROPERTY.search(name):
        return False
    return is_in_a_form or not _TWO_WORDS.search(text)
