"""What any translation of a segment must have: its variables, tags, branches and terms. No model is needed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from phrasewright.errors import InputError
from phrasewright.language.plurals import categories
from phrasewright.language.scripts import is_unspaced
from phrasewright.language.table import rules_of
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.direction import Languages
from phrasewright.text.entities import unescape
from phrasewright.text.messages.checking import lost_or_gained, mismatch
from phrasewright.text.messages.message import Message
from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.markup import HTML_ELEMENTS, read_markup
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright.text.terms.matching import apply_terms
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Segment

_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_BARE_SIGN = re.compile(r"&(?!#?\w+;)|<(?![A-Za-z/!?])")
_CDATA = re.compile(r"(?s)<!\[CDATA\[.*?\]\]>")
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffd-\uffff]")
_ELEMENTS = {*HTML_ELEMENTS, "script", "style", "iframe"}
_SHORTEST_STEM = 4


class Demands:
    """Raises InputError for a bad segment."""

    def __init__(
        self,
        segment: Segment,
        syntax: Syntax,
        languages: Languages,
        glossaries: Sequence[Glossary],
        lexer: Lexer,
        reading: Reading = USUAL,
    ) -> None:
        self._segment = segment
        self._syntax = syntax
        self._to = languages.target_language
        self._reading = reading
        self.message = Message(segment, syntax, self._to, reading)
        self.terms: list[Atom] = []
        self.forbidden: list[str] = []
        self._literals = [segment.text[start:end] for start, end in segment.protected]
        for branch in self.message.branches:
            text = branch.segment.text
            atoms = lexer.cut(text, read_markup(text, segment.markup, reading), has_entities=segment.markup != "text")
            self.forbidden += [word for glossary in glossaries for word in glossary._forbidden_in(atoms)]
            atoms = apply_terms(atoms, glossaries, languages, []) if any(glossaries) else atoms
            self.terms += [atom for atom in atoms if atom.link == "term"]
            self._literals += [atom.text for atom in atoms if _is_literal(atom)]

    def fault(self, draft: str) -> str:
        """The first that it has, in words. Empty if it has none."""
        try:
            return next(filter(None, self._faults(draft)), "")
        except InputError as error:
            return str(error)

    def may_lack_its_count(self, draft: str) -> bool:
        """Arabic's forms for 0, 1 and 2 serve no other number, so they say it in words."""
        if len(self._segment.stand_ins) != 1:
            return False
        offset, number = self._segment.stand_ins[0]
        samples = [each for each in categories(self._to).values() if each.number == number]
        if not samples or samples[0].needs_count or (samples[0].serves_zero and number != "0"):
            return False
        source, markup = self._segment.text, self._segment.markup
        counts = [code.written for code in self._syntax.codes(View.of(source, markup)) if code.start == offset]
        is_sound = not mismatch(self._syntax, source, draft, markup, form="few")
        return bool(counts) and is_sound and not self.fault(f"{draft} {counts[0]}")

    def _faults(self, draft: str) -> Iterator[str]:
        source, markup = self._segment.text, self._segment.markup
        if set(_CONTROL.findall(draft)) - set(source):
            yield "it has a control character"
        yield mismatch(self._syntax, source, draft, markup)
        if len(self.message.branches) > 1:
            yield self._lacking_forms(draft)
        else:
            yield lost_or_gained(self._syntax, self.message.in_target_forms(), draft, markup, self._reading)
        if self._tags(draft) != self._tags(source):
            yield "its tags are not the source's"
        if len(self.message.branches) == 1 and self._nesting(draft) != self._nesting(source):
            yield "its tags do not nest as the source's do"
        if markup == "xml" and _BARE_SIGN.search(_CDATA.sub("", draft)):
            yield "it has a bare & or <, which XML writes as &amp; and &lt;"
        plain = draft if markup == "text" else unescape(draft)
        yield from (f"it lacks {literal[:60]}" for literal in self._literals if literal not in draft + plain)
        words = _TAG.sub("", plain)
        for term in self.terms:
            if not has_term(words, term, self._to):
                yield f"it lacks the term {term.targets[0]!r} for {term.text!r}"
        for word in self.forbidden:
            if re.search(rf"(?i)(?<!\w){re.escape(word)}(?!\w)", words):
                yield f"it has the forbidden term {word!r}"

    def _lacking_forms(self, draft: str) -> str:
        expected = self.message.in_target_forms()
        wanted, found = (self._syntax.signature(View.of(text, self._segment.markup)) for text in (expected, draft))
        lacking = [name for kind, name in wanted if kind in ("form", "branch") and (kind, name) not in found]
        if lacking:
            return f"it lacks the form {lacking[0]!r}"
        if "|" in expected and draft.count("|") != expected.count("|"):
            return f"it needs {expected.count('|') + 1} forms between pipes"
        return ""

    def _tags(self, text: str) -> set[str]:
        """In plain text, words in angle brackets such as <no name> are none."""
        tags = set(_TAG.findall(text))
        if self._segment.markup != "text":
            return tags
        return {tag for tag in tags if not re.fullmatch(r"<[\w ]+>", tag) or tag[1:-1].split()[0].lower() in _ELEMENTS}

    def _nesting(self, text: str) -> Counter[tuple[str, ...]]:
        """Each element with those around it."""
        found: Counter[tuple[str, ...]] = Counter()
        path: list[str] = []
        for atom in read_markup(text, self._segment.markup, self._reading):
            if atom.kind is Kind.CLOSE:
                del path[-1:]
            elif atom.kind is not Kind.TEXT and "CDATA" not in text[atom.start : atom.end]:
                found[*path, text[atom.start : atom.end]] += 1
                path += [text[atom.start : atom.end]] * (atom.kind is Kind.OPEN)
        return found


def _is_literal(atom: Atom) -> bool:
    """Such as a link or a path. A number may be written in the target's way, and a name may inflect."""
    is_placeholder = atom.kind is Kind.FIXED and atom.link == "placeholder"
    return is_placeholder and atom.stand_in != "itself" and atom.text.isascii()


def has_term(text: str, term: Atom, language: str) -> bool:
    """With any ending, and within a compound, unless the entry is exact."""
    if not term.base_targets:
        return any(_has_whole(text, target) for target in term.targets)
    text = text.casefold()
    for target in (*term.targets, *term.base_targets):
        stems = [target, *rules_of(language).changed_stems(target)]
        if any(_with_endings(stem.casefold()).search(text) for stem in stems):
            return True
    return False


def _has_whole(text: str, target: str) -> bool:
    before, after = ("" if is_unspaced(edge) else "[^\\W_]" for edge in (target[0], target[-1]))
    pattern = f"(?i:{re.escape(target[0])}){re.escape(target[1:])}"
    if before:
        pattern = f"(?<!{before}){pattern}"
    if after:
        pattern += f"(?!{after})"
    return bool(re.search(pattern, "".join(f" {c} " if before and after and is_unspaced(c) else c for c in text)))


def _with_endings(target: str) -> re.Pattern[str]:
    """A last vowel may change, as in Russian's "папка" and "папку"."""
    words = [re.sub(r"(?<=\w{4})[aeiouyаеиоыьяйα]$", "", word) for word in target.split()]
    is_short = len(target) < _SHORTEST_STEM and not is_unspaced(target[0])
    return re.compile(r"(?<![^\W_])" * is_short + r"\w{0,4}[\s-]".join(map(re.escape, words)))
