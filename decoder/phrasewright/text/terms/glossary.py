"""A glossary's entries."""

import hashlib
import unicodedata
from collections.abc import Iterable

import regex

from phrasewright.errors import InputError
from phrasewright.text.atoms import Atom
from phrasewright.text.entities import unescape
from phrasewright.text.limits import MAX_TARGETS, MAX_TERM_CHARACTERS
from phrasewright.text.read.tags import split_at_tags
from phrasewright.text.read.words import word_tokens
from phrasewright.text.terms.inflection import base_forms, is_name
from phrasewright_client.segments import Segment, Term

_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")

Tokens = tuple[str, ...]


def term_tokens(text: str) -> Tokens:
    if text.isascii() and text.isalnum():
        return (text,)
    return tuple(word_tokens(unicodedata.normalize("NFC", text).replace("’", "'")))


def on_one_line(text: str) -> str:
    return " ".join(filter(None, map(str.strip, regex.split(r"[\t\r\n]", text))))


class Glossary:
    """Entries are (source, target), or (source, target, "exact") for one that must not inflect, or
    (source, target, "forbidden") for a target that is to be avoided.

    Several targets for one source are alternatives, which the model chooses among.
    """

    def __init__(self, terms: Iterable[Term] = ()) -> None:
        self._targets: dict[Tokens, tuple[str, ...]] = {}
        self._forbidden: dict[Tokens, dict[str, None]] = {}
        self._keys: dict[str, list[Tokens]] = {}  # by first token in lower case
        # A trie of the entries' tokens in lower case: the node after a node and a token, and the nodes that end one.
        self._next: dict[tuple[int, str], int] = {}
        self._ends: set[int] = set()
        self._exact: set[Tokens] = set()
        for term in terms:
            if isinstance(term, str) or len(term) < 2 or tuple(term[2:]) not in ((), ("exact",), ("forbidden",)):
                raise InputError(
                    f"a term is (source, target) or (source, target, 'exact' or 'forbidden'), not {term!r:.80}"
                )
            self.add(term[0], term[1], exact="exact" in term[2:], forbidden="forbidden" in term[2:])

    def __len__(self) -> int:
        return len(self._targets) + len(self._forbidden)

    @property
    def _revision(self) -> str:
        """It differs whenever the entries do."""
        entries = list(self._targets.items()), list(self._forbidden.items()), sorted(self._exact)
        return hashlib.sha256(ascii(entries).encode()).hexdigest()[:16]

    def add(self, source: str, target: str, *, exact: bool = False, forbidden: bool = False) -> None:
        if not isinstance(source, str) or not isinstance(target, str):
            raise InputError(f"a term's source and target are strings, not {(source, target)!r:.80}")
        source, target = source.strip(), on_one_line(target)
        if not source or not target:
            raise InputError(f"the term {source or target!r} has no {'target' if source else 'source'}")
        if max(len(source), len(target)) > MAX_TERM_CHARACTERS:
            raise InputError(f"the term {source[:30]!r} is too long; the limit is {MAX_TERM_CHARACTERS:,} characters")
        if _CONTROL.search(target):
            raise InputError(f"the target of the term {source!r} holds a control character")
        key = term_tokens(source)
        if key not in self._targets and key not in self._forbidden:
            self._keys.setdefault(key[0].lower(), []).append(key)
        known = self._forbidden.get(key, {}) if forbidden else self._targets.get(key, ())
        if len(known) == MAX_TARGETS and target not in known:
            raise InputError(f"the term {source[:30]!r} has too many targets; the limit is {MAX_TARGETS}")
        if forbidden:
            self._forbidden.setdefault(key, {})[target] = None
            return
        self._targets[key] = tuple(dict.fromkeys([*known, target]))
        if exact:
            self._exact.add(key)
        node = 0
        for token in key:
            node = self._next.setdefault((node, token.lower()), len(self._next) + 1)
        self._ends.add(node)

    def terms_for(self, segment: Segment) -> list[Term]:
        """Return the segment's own terms and each entry that could match, for a server that lacks this glossary."""
        plain = unescape(segment.text)
        tokens = term_tokens(f"{plain} {''.join(words for words, _ in split_at_tags(plain, 'xml'))}")
        own = {term_tokens(term[0].strip()) for term in segment.terms}
        terms = list(segment.terms)
        for key in sorted(set(self._keys_among(tokens)) - own):
            source, is_exact = " ".join(key), key in self._exact
            terms += [
                (source, target, "exact") if is_exact else (source, target) for target in self._targets.get(key, ())
            ]
            terms += [(source, target, "forbidden") for target in self._forbidden.get(key, ())]
        return terms

    def _keys_among(self, tokens: Iterable[str]) -> list[Tokens]:
        present = {token.lower() for token in tokens}
        present.update([base for token in present for base, _ in base_forms(token, None)])
        keys = (key for first in present for key in self._keys.get(first, ()))
        return [key for key in keys if present.issuperset(token.lower() for token in key)]

    def _forbidden_in(self, atoms: Iterable[Atom]) -> list[str]:
        keys = self._keys_among(token for atom in atoms for token in term_tokens(atom.text)) if self._forbidden else []
        return [
            word
            for key in sorted(keys)
            for word in self._forbidden.get(key, ())
            if word not in self._targets.get(key, ())
        ]

    def _inflects(self, key: Tokens, language: str) -> bool:
        return key not in self._exact and not is_name(" ".join(key), self._targets[key][0], language)

    def _key(self, tokens: Tokens) -> Tokens | None:
        """An entry with capitals matches only as written, and goes before one without."""
        key = tokens if tokens in self._targets else tuple([token.lower() for token in tokens])
        return key if key in self._targets else None
