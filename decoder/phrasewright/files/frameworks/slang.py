"""slang, for Flutter."""

import re
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework


class Slang(Framework):
    unnamed_sources = {r"((?:.*/|)[a-z]+)(\.i18n\.(?:json|yaml))": r"\1_{lang}\2"}  # noqa: RUF012

    def is_never_translated(self, file: Path) -> bool:
        """Say whether it is a report of `slang analyze`."""
        return bool(re.match(r"_(?:missing|unused)_translations", file.name))
