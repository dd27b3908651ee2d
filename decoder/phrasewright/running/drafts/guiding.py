"""Turns a draft into a guide for each sentence: without tags, and with the source's stand-ins for its variables."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from phrasewright.errors import InputError
from phrasewright.quality.checks.terms import has_term
from phrasewright.search.guide import Guide
from phrasewright.search.source import positions_in
from phrasewright.search.vocabulary import SPACE
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.codes import SIGN, Code
from phrasewright.text.encode.segment import Prepared
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.entities import unescape
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.rough import TAG
from phrasewright_client.segments import Markup, Segment

_FIRST_MARKER = 0x100000
_MARKER = re.compile("([\U00100000-\U0010fffd])")
_QUOTES = "\"'„“”«»‚‘’「」"
_SENTENCE_END = re.compile(r"""[.!?…]["'”“»)]*\s+|\n\s*|[。！？]""")
_GAP = re.compile(rf"{_SENTENCE_END.pattern}|[,;:)]\s+|\s+")


def branches_of(draft: str, markup: Markup, syntax: Syntax, language: str) -> list[str]:
    """Return a branch for each of the target's forms. Of the syntax, only its variables are left."""
    draft = _MARKER.sub("", draft)
    try:
        message = Message(Segment(draft, markup), syntax, language)
    except InputError:
        message = Message(Segment(TAG.sub("", draft)), syntax, language)  # its tags are broken
    return [_with_variables(branch.segment.text, branch.codes) for branch in message.branches]


def _with_variables(text: str, codes: Mapping[str, Code]) -> str:
    return str(SIGN.sub(lambda sign: codes[sign[0]].written * (codes[sign[0]].kind == "variable"), text))


def guide_sentences(prepared: Prepared, codes: Mapping[str, Code], draft: str, syntax: Syntax) -> None:
    def written(atom: Atom) -> str:
        return _with_variables(prepared.text[atom.start : atom.end], codes)

    sentences = prepared.sentences
    fixed = [atom for sentence in sentences for atom in sentence.symbols if _is_copied(atom)]
    markers = {atom: chr(_FIRST_MARKER + number) for number, atom in enumerate(fixed)}
    for atom in sorted(fixed, key=lambda atom: -len(written(atom))):
        draft = _replaced(draft, written(atom), markers[atom])
    draft = _without_what_is_copied(draft, prepared, codes)
    draft = _with_renamed_variables(draft, [markers[atom] for atom in fixed if atom.stand_in != "itself"], syntax)
    if prepared.markup != "text" or TAG.search(prepared.text):
        draft = TAG.sub("", re.sub(r"(?<=[^\s>])(?:</\w+>)+(?=<\w)", r"\g<0>\n", draft))
    if prepared.markup != "text":
        draft = unescape(draft)
    sizes = [sentence.symbols[-1].end - sentence.symbols[0].start for sentence in sentences]
    for sentence, text in zip(sentences, _divided(draft.strip(), sizes), strict=True):
        if text.strip():
            sentence.guide = _guide(sentence, text, markers)


def _is_copied(atom: Atom) -> bool:
    return atom.kind is Kind.FIXED and not atom.targets


def _replaced(draft: str, written: str, marker: str) -> str:
    """It may stand there in other quotation marks, or without the tags around it."""
    core = written.strip(_QUOTES) or written
    for spelling in filter(str.strip, dict.fromkeys([core, TAG.sub("", core)])):
        pattern = re.escape(spelling)
        if spelling[0].isalnum():
            pattern = rf"(?<![A-Za-z\d]){pattern}"
        if spelling[-1].isalnum():
            pattern += r"(?![A-Za-z\d])"
        if core != written:
            pattern = rf"[{_QUOTES}]\s?{pattern}\s?[{_QUOTES}]|{pattern}"
        for found in re.finditer(pattern, draft):
            is_in_a_tag = draft.rfind("<", 0, found.start()) > draft.rfind(">", 0, found.start())
            if not is_in_a_tag:
                return draft[: found.start()] + marker + draft[found.end() :]
    if core != written:
        return re.sub(rf"[{_QUOTES}]{{2}}", marker, draft, count=1)  # only its quotation marks are left
    return draft


def _without_what_is_copied(draft: str, prepared: Prepared, codes: Mapping[str, Code]) -> str:
    """The writer copies what lies outside the sentences, and the marks within them."""

    def text_of(atoms: Sequence[Atom]) -> str:
        text = "".join(prepared.text[atom.start : atom.end] for atom in atoms)
        return TAG.sub("", _with_variables(text, codes)).strip()

    last = len(prepared.parts) - 1
    for index, part in enumerate(prepared.parts):
        if isinstance(part, Sentence):
            marks = [text_of([atom]) for gap in part.gaps for atom in gap if atom.kind is Kind.MARK]
            for mark in filter(None, marks):
                draft = draft.replace(mark, " ", 1)
        elif text := text_of(part):
            place = draft.rfind(text) if index == last else draft.find(text)
            if place >= 0:
                draft = f"{draft[:place]}\n{draft[place + len(text) :]}"
    return draft


def _with_renamed_variables(draft: str, markers: Sequence[str], syntax: Syntax) -> str:
    """A variable that the source has not takes the place of one that the draft has not, or goes."""
    lacking = iter([marker for marker in markers if marker not in draft])
    masked = TAG.sub(lambda tag: " " * len(tag[0]), draft)
    unknown = [code for code in syntax.codes(View(draft, "text", masked)) if code.name]
    for code, marker in reversed([(code, next(lacking, "")) for code in unknown]):
        draft = draft[: code.start] + marker + draft[code.end :]
    return draft


def _divided(draft: str, sizes: Sequence[int]) -> list[str]:
    """Divide it into as many parts as the source has sentences, at best where its own end."""
    cuts = [found.end() for found in _SENTENCE_END.finditer(draft) if found.end() < len(draft)]
    if len(cuts) != len(sizes) - 1:
        ends = set(cuts)
        gaps = {found.end(): 0.25 if found[0].isspace() else 0.12 for found in _GAP.finditer(draft)}
        gaps |= dict.fromkeys(ends, 0.0) | {0: 0.3, len(draft): 0.3}
        cuts = []
        for size in accumulate(sizes[:-1]):
            due = size / sum(sizes)
            later = (gap for gap in gaps if gap >= max(cuts, default=0))
            cuts.append(min(later, key=lambda gap: abs(gap / max(len(draft), 1) - due) + gaps[gap] + (gap in cuts)))
    return [draft[start:end] for start, end in pairwise([0, *cuts, len(draft)])][: len(sizes)]


def _guide(sentence: Sentence, text: str, markers: Mapping[Atom, str]) -> Guide:
    direction, source = sentence.direction, sentence.source
    positions = {markers[atom]: at for at, atom in enumerate(sentence.symbols) if atom in markers}
    tokens: list[int] = []
    is_spaced = True
    for piece in _MARKER.split(text):
        if piece in positions:
            tokens += source.symbols[positions[piece]].forced[0 if is_spaced else 1].tokens
            is_spaced = False
        elif piece and not _MARKER.match(piece):
            if folded := direction.target.fold(piece.replace("…", "...")):
                tokens += direction.target.encode(folded, is_spaced or piece[0].isspace())
            is_spaced = piece[-1].isspace() or (is_spaced and not folded)
    trusted = 0
    for position in positions_in(source.forced):
        atom = sentence.symbols[position]
        if atom.link != "term" or has_term(text, atom, direction.target_language):
            trusted |= 1 << position
    vocabulary = direction.vocabulary
    tokens = [token for token in tokens if token not in vocabulary.never_proposed]
    while tokens and vocabulary.pieces[tokens[-1]] == SPACE:
        tokens.pop()
    tokens.append(vocabulary.end_id)
    starts = [0, *(at for at in range(1, len(tokens)) if vocabulary.word_edge(tokens[at - 1], tokens[at]))]
    return Guide(tokens, starts, trusted)
