"""Symfony, which names a catalogue as in translations/messages.pt_BR.yaml."""

import re
from collections.abc import Collection

from phrasewright.files.frameworks.framework import Framework
from phrasewright.language.locale_names import SLOT


class Symfony(Framework):
    def wants_underscores(self, pattern: str, names: Collection[str]) -> bool:
        return bool(re.search(rf"(?:^|/)translations/[\w+-]+\.{SLOT}\.(?:ya?ml|xlf|xliff|php)$", pattern))
