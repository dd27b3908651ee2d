"""Android's pseudo-locales. en-XA is accented, longer and in brackets, and ar-XB runs from right to left."""

import re
import string
from collections.abc import Sequence

from phrasewright.errors import InputError
from phrasewright.language.codes import base_language
from phrasewright.running.passage import check_segment
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.edits import Edit, Offsets, edited
from phrasewright.text.messages.message import BranchText, Message
from phrasewright.text.messages.registry import syntax_named
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.signs import resolve_signs
from phrasewright.text.read.words import Lexer
from phrasewright_client.request import Request
from phrasewright_client.segments import Link, Segment, Translation

_ACCENTED = str.maketrans(string.ascii_letters, "åɓçðéƒĝĥîĵķļḿñöþɋŕšţûṽŵẋýžÅƁÇÐÉƑĜĤÎĴĶĻḾÑÖÞǪŔŠŢÛṼŴẊÝŽ")
_PADDING = "one two three four five six seven eight nine ten eleven twelve".split()
_MOST_WORDS_DOUBLED = 3  # a longer text grows by half
_BEGIN_RIGHT_TO_LEFT = "\u200f\u202e"
_END_RIGHT_TO_LEFT = "\u202c\u200f"
_READS_BRACKETS = ("laravel", "symfony", "markdown", "rst")  # as a range or a link
_LETTERS = re.compile(r"&#?\w+;|(?P<letters>[A-Za-z]+)")


def pseudo_translation(segment: Segment, request: Request, lexer: Lexer) -> Translation:
    check_segment(segment)
    syntax = syntax_named(segment.syntax or request.syntax)
    message = Message(segment, syntax, request.to, request.reading)
    brackets = "⟦⟧" if syntax.name in _READS_BRACKETS else "[]"
    whole = message.assemble([_branch(each, request, lexer, brackets) for each in message.branches])
    if isinstance(whole, str):
        raise InputError(f"its pseudo-translation is not valid as {syntax.name}: {whole}")
    return Translation(whole.text, 0, whole.alignment, (), confidence=1.0)


def _branch(branch: BranchText, request: Request, lexer: Lexer, brackets: str) -> Translation:
    text = branch.segment.text
    markup = branch.segment.markup
    atoms = resolve_signs(text, read_markup(text, markup, request.reading), branch.codes)
    atoms = lexer.cut(text, atoms, has_entities=markup != "text")
    words = [atom for atom in atoms if atom.kind is Kind.WORD and not atom.text.isdigit()]
    if not words:
        return Translation(text, 0, (), ())
    if base_language(request.to) == "ar":
        edits = [
            _replacing(word, _BEGIN_RIGHT_TO_LEFT + text[word.start : word.end] + _END_RIGHT_TO_LEFT) for word in words
        ]
        insertions: list[Edit] = []
    else:
        edits = [_replacing(word, _accented(text[word.start : word.end])) for word in words]
        shown = [atom for atom in atoms if atom.kind in (Kind.WORD, Kind.FIXED, Kind.PUNCTUATION)]
        ending = f" {_padding(words)}{brackets[1]}"
        insertions = [(shown[0].start, shown[0].start, brackets[0]), (shown[-1].end, shown[-1].end, ending)]
    return _written(text, atoms, edits, insertions)


def _replacing(word: Atom, text: str) -> Edit:
    return word.start, word.end, text


def _accented(raw: str) -> str:
    return _LETTERS.sub(lambda found: found[0].translate(_ACCENTED) if found["letters"] else found[0], raw)


def _padding(words: Sequence[Atom]) -> str:
    length = sum(len(word.text) + 1 for word in words)
    wanted = length if len(words) <= _MOST_WORDS_DOUBLED else length // 2
    padding = [_PADDING[0]]
    while (wanted := wanted - len(padding[-1]) - 1) > 0:
        padding.append(_PADDING[len(padding) % len(_PADDING)])
    return " ".join(padding)


def _written(text: str, atoms: Sequence[Atom], edits: list[Edit], insertions: list[Edit]) -> Translation:
    """The words' edits are made first, so that what is inserted has links of its own."""
    after_edits = Offsets(edits)
    insertions = [(after_edits.moved(place), after_edits.moved(place), new) for place, _, new in insertions]
    after_insertions = Offsets(insertions)
    links = []
    for atom in atoms:
        if atom.kind in (Kind.WORD, Kind.FIXED):
            start = after_edits.moved(atom.start)
            length = after_edits.moved(atom.end) - start
            start = after_insertions.moved(start + 1) - 1
            links.append(Link((atom.start, atom.end), (start, start + length), atom.link or "phrase"))
    for place, _, new in insertions:
        start = after_insertions.moved(place)
        links.append(Link(None, (start + new.startswith(" "), start + len(new)), "insertion"))
    return Translation(edited(edited(text, edits), insertions), 0, tuple(links), ())
