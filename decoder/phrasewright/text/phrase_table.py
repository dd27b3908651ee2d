"""A bundle's phrase table: an SQLite file, so that a phrase is looked up without loading the rest."""

import json
import sqlite3
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import ModelError
from phrasewright.storage import refuse_newer_format
from phrasewright.text.subwords import Subwords

FORMAT_VERSION = 1
_DOUBT = 1  # as if every phrase had been seen this often with other translations

# A source is its words in lower case, joined by spaces; the empty one has the insertable words.
# Its targets are JSON, [[text, probability, count], ...], the likeliest first.
SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE phrases (source TEXT PRIMARY KEY, targets TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE facts (longest_source INTEGER NOT NULL);
"""


class Target(NamedTuple):
    text: str
    trust: float  # near 1 for a phrase that was often, and always, translated so
    spaced: tuple[int, ...]  # its tokens after a space


def source_key(words: list[str]) -> str:
    return " ".join(words).lower().replace("’", "'")


class PhraseTable:
    def __init__(self, path: Path, subwords: Subwords, kept_letters: str = "") -> None:
        self._subwords, self._kept_letters = subwords, kept_letters
        try:
            address = f"{path.resolve().as_uri()}?immutable=1"
            self._connection = sqlite3.connect(address, uri=True, check_same_thread=False, cached_statements=0)
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            refuse_newer_format(path, version, FORMAT_VERSION, ModelError)
            self.longest_source: int = self._connection.execute("SELECT longest_source FROM facts").fetchone()[0]
        except sqlite3.Error as error:
            raise ModelError(f"{path} is not a phrase table: {error}") from error
        self.targets = lru_cache(maxsize=1 << 14)(self._targets)
        self.tokens = lru_cache(maxsize=1 << 16)(self._tokens)

    def _targets(self, source: str) -> list[Target]:
        row = self._connection.execute("SELECT targets FROM phrases WHERE source = ?", (source,)).fetchone()
        targets = (
            Target(text, probability**2 * count / (count + _DOUBT), self.tokens(text, True))
            for text, probability, count in json.loads(row[0] if row else "[]")
        )
        return [target for target in targets if target.spaced]

    def _tokens(self, text: str, spaced: bool) -> tuple[int, ...]:
        folded = self._subwords.fold(text, self._kept_letters)
        return self._subwords.encode(folded, spaced) if folded else ()
