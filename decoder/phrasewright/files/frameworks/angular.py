"""Angular. It builds the application once for each file, so nothing falls back on another translation."""

from pathlib import Path

from phrasewright.files.frameworks.framework import Framework


class Angular(Framework):
    unnamed_sources = {r"((?:.*/|)messages)\.xlf": r"\1.{lang}.xlf"}  # noqa: RUF012

    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        return format_name == "xliff" and syntax != "symfony"
