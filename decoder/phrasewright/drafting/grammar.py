"""A grammar, in llama.cpp's GBNF, that admits only texts with a source's variables, tags and terms."""

from dataclasses import dataclass, field
from functools import cache

from phrasewright.quality.segments import Original
from phrasewright.text.atoms import Kind
from phrasewright.text.casing import capitalized
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.placeholders import is_filled_by_position

_MOST_IN_ANY_ORDER = 5  # siblings; more keep the source's order, since each subset of them needs a rule
_SIGNS = "{}<>%$`*\\[]|@#&"


@dataclass
class _Piece:
    """Something that the text must have once: a variable, a term, or a pair of tags with what is in it."""

    opening: str
    closing: str = ""
    inner: list["_Piece"] = field(default_factory=list)
    keeps_its_order: bool = False
    is_term: bool = False


def grammar_for(original: Original) -> str:
    """Return nothing for a message with forms, or one that has nothing to guarantee."""
    source = original.source
    pieces = [] if source.has_forms or source.error else _pieces(original)
    if not pieces:
        return ""
    # A sign that the source has as plain text is free. Any other would begin a variable or a tag of the model's own.
    barred = [
        sign for sign in _SIGNS + "\n" if sign not in source.prose.text or (source.markup == "xml" and sign in "<&")
    ]
    rules = ["free ::= [^" + "".join(f"\\x{ord(sign):02X}" for sign in barred or "\0") + "]*"]
    top = _rule_for(pieces, rules)
    return "\n".join([f"root ::= {top}", *rules]) + "\n"


def _pieces(original: Original) -> list[_Piece]:
    source = original.source
    found: list[tuple[int, int, str]] = [(code.start, code.end, code.kind) for code in source.codes if code.name]
    if source.view.tags:
        atoms = read_markup(source.text, source.markup, source.reading)
        found += [(atom.start, atom.end, atom.kind.name.lower()) for atom in atoms if atom.kind is not Kind.TEXT]
    for literal in (*original.context.literals, *(link.text for link in source.links)):
        place = source.span_of([literal])
        if place and not any(start < place[1] and place[0] < end for start, end, _ in found):
            found.append((*place, "variable"))
    targets = {}
    for term in original.context.terms:
        if place := source.span_of([term.text]):
            found.append((*place, "term"))
            targets[place] = term.targets[0]
    path = [_Piece("")]
    for start, end, role in sorted(set(found)):
        written = targets[start, end] if role == "term" else source.text[start:end]
        if role == "close" and len(path) > 1:
            path.pop().closing = written
            continue
        is_fixed = role in ("mark", "boundary", "break") or is_filled_by_position(written)
        path[-1].inner.append(_Piece(written, keeps_its_order=is_fixed, is_term=role == "term"))
        if role == "open":
            path.append(path[-1].inner[-1])
    return path[0].inner


def _rule_for(pieces: list[_Piece], rules: list[str]) -> str:
    """Add the rules for free text with each of these pieces in it once, and return the name of the first."""
    spelled = [_spelled(piece, rules) for piece in pieces]
    is_free = [not piece.keeps_its_order and len(pieces) <= _MOST_IN_ANY_ORDER for piece in pieces]

    @cache
    def rule(left: tuple[int, ...]) -> str:
        if not left:
            return "free"
        first_fixed = next((index for index in left if not is_free[index]), None)
        choices = {spelled[index]: index for index in reversed(left) if is_free[index] or index == first_fixed}
        options = [f"{text} {rule(tuple(each for each in left if each != index))}" for text, index in choices.items()]
        rules.append(f"r{len(rules)} ::= free ({' | '.join(options)})")
        return f"r{len(rules) - 1}"

    return rule(tuple(range(len(pieces))))


def _spelled(piece: _Piece, rules: list[str]) -> str:
    if piece.closing:
        return f"{_literal(piece.opening)} {_rule_for(piece.inner, rules)} {_literal(piece.closing)}"
    if piece.is_term:
        spellings = dict.fromkeys([piece.opening, capitalized(piece.opening)])
        return f"({' | '.join(map(_literal, spellings))})"
    return _literal(piece.opening)


def _literal(text: str) -> str:
    return '"' + "".join(f"\\x{ord(each):02X}" if each in '"\\' or each < " " else each for each in text) + '"'
