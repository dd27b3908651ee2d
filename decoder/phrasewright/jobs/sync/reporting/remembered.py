"""Remembers what was found in a language, for as long as nothing that it depends on changes.

This is only a cache. Without it, or with a damaged one, a run finds the same and takes longer.
"""

import hashlib
import json
import os
import sysconfig
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

import phrasewright
from phrasewright.errors import InputError
from phrasewright.files.formats.registry import FORMATS, read_file
from phrasewright.files.frameworks.registry import FRAMEWORKS
from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.project.targets import Pairing, translations_by
from phrasewright.jobs.sync.record.lock import LOCK_NAME
from phrasewright.storage import replacing
from phrasewright_client.request import split_formality


class Checked(NamedTuple):
    findings: list[Finding]
    waiting: int  # how much is to be done
    may_be_remembered: bool


_STORED = TypeAdapter(dict[str, tuple[str, Checked]])  # by language, with a digest of its inputs


class Remembered:
    """`question` has all the options that bear on the findings."""

    def __init__(self, path: Path, root: Path, config: Config, pairings: Sequence[Pairing], question: str) -> None:
        self._path = path
        self._root = root
        self._config = config
        self._question = question
        self._pairings: dict[str, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            self._pairings[pairing.to].append(pairing)
        self._content = cache(self._digest_of_file)
        self._siblings = cache(lambda pattern: list(translations_by(pattern, root).values()))
        self._beside = cache(lambda source: [path for each in FRAMEWORKS for path in each.files_read_with(source)])
        self._stored: dict[str, tuple[str, Checked]] = {}
        with suppress(OSError, ValueError):
            self._stored = _STORED.validate_python(json.loads(path.read_bytes()))

    def find(self, to: str) -> Checked | None:
        inputs = self._inputs(to)
        known_inputs, checked = self._stored.get(to, ("", None))
        return checked if inputs and inputs == known_inputs else None

    def keep(self, checked: dict[str, Checked]) -> None:
        """Keep the results for languages that `find` was asked about, unless their files have changed meanwhile."""
        before = {to: self._inputs(to) for to, each in checked.items() if each.may_be_remembered}
        self._content.cache_clear()
        new = {to: (inputs, checked[to]) for to, inputs in before.items() if inputs and inputs == self._inputs(to)}
        if new:
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(self._path) as file:
                    file.write(json.dumps(self._stored | new).encode())

    def _inputs(self, to: str) -> str:
        """Return a digest of all that the findings depend on, or nothing if that cannot be told."""
        own = self._pairings[to]
        # A page's findings also depend on the files that it links to, and on those that link to it.
        if not all(FORMATS[each.format].has_keys for each in own):
            return ""
        try:
            contents = [(str(path), self._content(path)) for path in dict.fromkeys(self._files(to))]
        except (InputError, OSError):
            return ""
        facts = self._product, self._question, self._config, own, contents
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    def _files(self, to: str) -> Iterator[Path]:
        yield Path(LOCK_NAME)
        if self._config.glossary:
            yield Path(self._config.glossary.replace("{lang}", split_formality(to)[0]))
        for pairing in self._pairings[to]:
            yield from (pairing.source, pairing.target, *pairing.catalogues, *self._beside(pairing.source))
            if pairing.is_target:
                # What a target lacks may be inherited or copied from another language.
                yield from self._siblings(pairing.pattern)

    def _digest_of_file(self, name: Path) -> str:
        path = inside(self._root, name)
        return hashlib.sha256(read_file(path)).hexdigest() if path.exists() else ""

    @cached_property
    def _product(self) -> list[int]:
        """When our own files and the installed packages last changed. A checkout keeps its version number."""
        walked = os.walk(Path(phrasewright.__file__).parent)
        own = (Path(folder, name) for folder, _, names in walked for name in names if name.endswith(".py"))
        return sorted(path.stat().st_ctime_ns for path in (*own, Path(sysconfig.get_path("purelib"))))
