"""Matches a phrase table against a sentence."""

from phrasewright.scripts import is_unspaced
from phrasewright.search.source import Option
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.casing import capitalized
from phrasewright.text.phrase_table import PhraseTable, source_key

_FREE = (Kind.WORD, Kind.PUNCTUATION)
_FINAL_MARKS = frozenset(".,;:!?")


def table_options(atoms: list[Atom], table: PhraseTable) -> list[Option]:
    """Phrases never cross a tag or a forced word. Insertable words cover nothing."""
    spans = [(0, "")]
    for start in range(len(atoms)):
        words = []
        for end in range(start, min(start + table.longest_source, len(atoms))):
            if atoms[end].kind not in _FREE:
                break
            words.append(atoms[end].text)
            spans.append(((2 << end) - (1 << start), source_key(words)))
    # A word follows without a space only after something like a bracket or a hyphen.
    may_glue = any(atom.kind is Kind.PUNCTUATION and atom.text not in _FINAL_MARKS for atom in atoms)
    has_percent = any(atom.kind is Kind.PUNCTUATION and atom.text == "%" for atom in atoms)
    options = []
    for covers, key in spans:
        for text, trust, tokens in table.targets(key):
            if "%" in text and not has_percent:
                continue  # in a format string it would be a new placeholder
            trust = trust if covers else 0.0
            options.append(Option(covers, tokens, f" {text}", "table", None, -1, trust))
            if (opening := capitalized(text)) != text:
                options.append(Option(covers, table.tokens(opening, True), f" {opening}", "table", True, -1, trust))
            if may_glue or not text[0].isalnum() or is_unspaced(text[0]):
                options.append(Option(covers, table.tokens(text, False), text, "table", None, -1, trust))
    return options
