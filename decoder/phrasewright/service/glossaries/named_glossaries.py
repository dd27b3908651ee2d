"""The glossaries that the server is started with, by name and target language."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.terms.glossaries import glossary_files, read_by_target
from phrasewright.text.terms.glossary import Glossary

ByTarget = dict[str, Glossary]


@dataclass
class NamedGlossaries:
    given: Sequence[tuple[str | None, Path]]  # a file or folder, and its name if it has one
    source: str
    targets: Sequence[str]
    defaults: dict[str, str]  # for HTTP requests that name none, by target language, or under "" for any
    loaded: dict[str, ByTarget] = field(default_factory=dict)

    def load(self) -> None:
        """If this raises, the good files have been taken in all the same, and a bad one keeps what it had."""
        found, problems = dict[str, ByTarget](), list[str]()
        for label, path in [(label, file) for label, place in self.given for file in glossary_files(place)]:
            if (name := label or path.stem) in found:
                raise InputError(f"two glossaries are named {name!r}; name one with --glossary NAME={path}")
            try:
                found[name] = read_by_target(path, self.source, self.targets)
            except (InputError, OSError) as error:
                problems.append(str(error))
                found |= {name: self.loaded[name]} if name in self.loaded else {}
        if not problems and (unknown := set(self.defaults.values()) - found.keys()):
            names = ", ".join(found) or "none"
            raise InputError(
                f"--default-glossary: no glossary is named {unknown.pop()!r}; --glossary has loaded {names}"
            )
        self.loaded = {name: self.loaded[name] for name in self.defaults.values() if name in self.loaded} | found
        if problems:
            raise InputError("; ".join(problems))
