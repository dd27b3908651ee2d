"""Qt. A QTranslator loads the one file that fits best."""

from pathlib import Path

from phrasewright.files.frameworks.framework import Framework


class Qt(Framework):
    def lacks_fallback(self, file: Path, format_name: str, syntax: str) -> bool:
        return format_name == "qt"
