"""A pair as the model meets it in use: cut into sentences by our own reader, with stand-ins and without tags."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from phrasewright.errors import InputError
from phrasewright.text.atoms import TAGS
from phrasewright.text.codes import SIGN, Code
from phrasewright.text.direction import Direction
from phrasewright.text.encode.segment import Prepared, prepare
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.messages.icu_parser import SELECTOR
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.words import Lexer
from phrasewright_client.segments import Segment

# Source ids after the prefix, and the target's text.
SeenPair = tuple[list[int], str]

# Accelerators and variables of the projects' own frameworks.
_ACCELERATOR = regex.compile(r"~(?=\w)|&&(?=\w)|(?<=^|\s)_(?=\p{L}+\b)")
_VARIABLES = [r"%[A-Z]{3,}", r"\$\(\w+\)\$?", r"\$\d"]
_QUOTE = r"""["'„“”«»‚‘’]"""
_MARKER = regex.compile(r"\{pw(\d+)\}")


class SeenText:
    def __init__(self, direction: Direction) -> None:
        self._direction = replace(direction, prefix=[])
        self._backwards = direction.backwards()
        self._lexer = Lexer(direction.source.carries, patterns=_VARIABLES)
        self._target_lexer = Lexer(direction.target.carries, identifiers=False)

    def pairs(self, source: str, target: str) -> list[SeenPair]:
        """Return one for each sentence, or none if the two sides do not divide alike."""
        try:
            if SELECTOR.search(source) or SELECTOR.search(target):
                return []
            return list(self._pairs(_ACCELERATOR.sub("", source), _ACCELERATOR.sub("", target)))
        except InputError:
            return []

    def _pairs(self, source: str, target: str) -> Iterator[SeenPair]:
        prepared, codes = _read(source, self._lexer, self._direction)
        fixed = {atom: sentence.shown[atom] for sentence in prepared.sentences for atom in sentence.shown}
        shown = list(fixed.values())
        for number, atom in sorted(enumerate(fixed), key=lambda entry: entry[1].start - entry[1].end):
            if atom.stand_in != "itself" or (shown[number] != atom.text and not atom.targets):
                target, found = _pattern(
                    SIGN.sub(lambda sign: codes[sign[0]].written, prepared.text[atom.start : atom.end])
                ).subn(f"{{pw{number}}}", target, count=1)
                if not found:
                    return
            elif not atom.targets and atom.text not in target:
                return
        theirs = _read(target, self._target_lexer, self._backwards)[0].sentences
        if len(theirs) != len(prepared.sentences):
            return
        for ours, other in zip(prepared.sentences, theirs, strict=True):
            text = _words(other, ours)
            stand_ins = sorted(shown[int(number)] for number in _MARKER.findall(text))
            text = _MARKER.sub(lambda match: shown[int(match[1])], text).replace("’", "'").replace("‑", "-")
            wanted = sorted(word for atom, word in ours.shown.items() if word != atom.text and not atom.targets)
            if stand_ins == wanted and self._direction.target.carries("".join(text.replace("…", ".").split())):
                yield list(ours.source.ids), text


def _read(text: str, lexer: Lexer, direction: Direction) -> tuple[Prepared, dict[str, Code]]:
    (branch,) = Message(Segment(text), syntax_named("interface"), direction.target_language).branches
    return prepare(branch.segment, [], lexer, direction, codes=branch.codes), branch.codes


def _pattern(raw: str) -> "regex.Pattern[str]":
    """The search writes a placeholder's quotation marks with it, so the target's own go with it too."""
    is_quoted = len(raw) > 2 and regex.match(_QUOTE, raw[0]) and regex.match(_QUOTE, raw[-1])
    core = regex.escape(raw[1:-1] if is_quoted else raw)
    return regex.compile(rf"«\s?{core}\s?»|{_QUOTE}{core}{_QUOTE}|{core}")


def _words(target: Sentence, source: Sentence) -> str:
    """What follows the last word is the source's, since the writer copies that."""
    text = ""
    for gap, atom in zip(target.gaps, target.symbols, strict=True):
        text += " " * any(inner.text.isspace() for inner in gap)
        text += "" if atom.kind in TAGS else target.respelled.get(atom, atom.text) if source.all_caps else atom.text
    return " ".join(text.split())
