"""Flutter's ARB files."""

from pathlib import Path

from phrasewright.files.frameworks.framework import Framework
from phrasewright.language.codes import base_language


class Flutter(Framework):
    def companions(self, file: Path, own_name: str) -> dict[Path, bytes]:
        """It refuses app_pt_BR.arb without app_pt.arb, which may be empty."""
        language = base_language(own_name)
        if file.suffix != ".arb" or language == own_name or not file.stem.endswith(own_name):
            return {}
        return {
            file.with_stem(file.stem.removesuffix(own_name) + language): b'{\n  "@@locale": "%b"\n}\n'
            % language.encode()
        }
