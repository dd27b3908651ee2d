"""Orders that are informal with no pronoun to say so."""

import re
from collections import Counter
from collections.abc import Iterable


class Commands:
    """Such as "Wähle eine Datei.", whose verbs are known from the formal orders among `targets`."""

    def __init__(self, language: str, targets: Iterable[str]) -> None:
        self._language = language
        polite = Counter(verb.lower() for target in targets for verb in re.findall(r"(\w+)en Sie\b", target))
        self._german = {stem + ending for stem, count in polite.items() if count > 1 for ending in ("e", "")}
        self._german |= set("gib nimm sieh lies sei hilf tritt wirf sprich ändere wechsle erweitere speichere".split())

    def show_in(self, source: str, target: str) -> bool:
        """By a verb's form, whatever the project's usual form is."""
        opening = re.findall(r"(?:^|[.,!] |[Bb]itte |und |oder )(\w+)(?= \w)", target) if self._language == "de" else []
        return len(source.split()) > 2 and any(word.lower() in self._german for word in opening)

    def occur_in(self, source: str, target: str) -> bool:
        """In an informal project."""
        # A Romanian button has the singular in formal software too.
        return self.show_in(source, target) or (self._language == "ro" and source.rstrip().endswith((".", "!", "?")))
