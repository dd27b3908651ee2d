"""Apple's platforms. They choose one language's table as a whole."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout


class Apple(Framework):
    unnamed_sources = {r"(.*/|)Base\.lproj/(.+)": r"\1{lang}.lproj/\2"}  # noqa: RUF012

    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        return (Layout(name, name) for name in names if name.endswith(".xcstrings"))

    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        return format_name in ("strings", "stringsdict", "xcstrings")
