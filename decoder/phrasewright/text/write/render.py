"""From derivations back to a string, with the alignment's spans in it."""

from collections.abc import Sequence

import regex

from phrasewright.language.rules import Language
from phrasewright.language.scripts import needs_no_space
from phrasewright.language.table import rules_of
from phrasewright.search.phrases import Phrase, read_target
from phrasewright.search.settings import Settings
from phrasewright.search.source import positions_in
from phrasewright.text.atoms import WORDS, Atom, Kind
from phrasewright.text.casing import capitalized
from phrasewright.text.encode.segment import Prepared
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.entities import unescape
from phrasewright.text.write.gaps import Gap, place_gaps
from phrasewright.text.write.polish import polish
from phrasewright.text.write.typography import typeset
from phrasewright_client.segments import Link, LinkKind, Translation

_QUOTE_ENTITY = regex.compile(r"&(?:quot|apos|[lr][sd]quo|#3[49]|#x2[27]|hellip|[mn]dash);")


def render(prepared: Prepared, variant: str) -> Translation:
    """`variant` is the target language as it was asked for."""
    writer = _Writer(prepared, rules_of(variant))
    warnings = list(prepared.warnings)
    score = 0.0
    for part in prepared.parts:
        if not isinstance(part, Sentence):
            writer.copy(part)
            continue
        result = part.result
        assert result
        score += result.score
        target = read_target(part.source, result.derivation, Settings.link_threshold)
        polish(part, target)
        typeset(part, target, variant)
        writer.sentence(part, place_gaps(part, target))
        warnings += [f"the forbidden term {word!r} could not be avoided" for word in part.forbidden_words()]
        if result.finished_by_rule:
            place = part.symbols[0].start + 1
            warnings.append(f"no derivation completed for the sentence at character {place}; it was finished by rule")
    return Translation("".join(writer.parts), score, tuple(writer.links), tuple(warnings))


class _Writer:
    def __init__(self, prepared: Prepared, rules: Language) -> None:
        self._text = prepared.text
        self.parts: list[str] = []
        self.links: list[Link] = []
        self._length = 0
        self._after_wide_stop = False  # a sentence has ended with a mark that takes no space after it
        self._rules = rules
        self._is_markup = prepared.markup != "text"
        # Characters that the source writes as entities are written so in the target too.
        entities = {unescape(entity): entity for entity in _QUOTE_ENTITY.findall(self._text)}
        self._escapes = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"} | entities)

    def copy(self, atoms: Sequence[Atom]) -> None:
        for atom in atoms:
            text = self._raw(atom)
            if text == " " and self._after_wide_stop and atom.end < len(self._text):
                continue
            if atom.targets:
                target = atom.targets[0]
                if atom.text.isupper() and len(atom.text) > 4:
                    target = self._rules.upper(target)
                text = self._escape(capitalized(target, self._rules) if atom.text[0].isupper() else target, atom)
            elif atom.kind is Kind.WORD and atom.is_markup:
                text = self._escape(atom.text, atom)  # its tags have moved to its edges
            self._after_wide_stop = self._after_wide_stop and atom.is_markup
            kind = atom.link or ("copy" if atom.kind in WORDS else None)
            self._write(text, (atom.start, atom.end), kind)

    def sentence(self, sentence: Sentence, target: list[Phrase | int | Gap]) -> None:
        self._after_wide_stop = False
        between: list[Atom | Gap] = []
        covered, begun = 0, False
        early: set[int] = set()
        for index, element in enumerate(target):
            if isinstance(element, Phrase):
                following = "" if element.origin == "forced" else element.text.lstrip()
                self._between(between, begun and element.text.startswith(" "), begun, following)
                initial = self._initial_tag(sentence, target, index)
                self._phrase(sentence, element, None if initial is None else sentence.symbols[initial])
                early.update(() if initial is None else [initial])
                between, begun = [], True
                covered |= element.covers
            elif isinstance(element, Gap):
                between.append(element)
            elif element not in early:
                between.append(sentence.symbols[element])
        self._between(between, False, begun)
        self._space_after(sentence, next(e.text for e in reversed(target) if isinstance(e, Phrase)) if begun else "")
        for position in positions_in(sentence.source.free & ~covered):
            atom = sentence.symbols[position]
            self.links.append(Link((atom.start, atom.end), None, "omission"))

    def _space_after(self, sentence: Sentence, last: str) -> None:
        """Chinese and Japanese put no space between sentences, and other languages need one."""
        end = sentence.symbols[-1].end
        mark, following = self._text[end - 1], self._text[end : end + 1]
        self._after_wide_stop = needs_no_space(last[-1:], "a")
        if mark in "。！？" and following.strip() and not following.startswith("<") and not self._after_wide_stop:
            self._space()

    def _initial_tag(self, sentence: Sentence, target: list[Phrase | int | Gap], index: int) -> int | None:
        """Return the closing tag of a pair that marked only a first letter, if this phrase begins that pair."""
        opening, phrase = target[index - 1] if index else None, target[index]
        if not isinstance(opening, int) or opening not in sentence.source.regions or sentence.keeps_tag_order:
            return None
        close = sentence.source.regions[opening].close
        is_free = isinstance(phrase, Phrase) and phrase.origin != "forced"
        return close if sentence.symbols[close].marks_initial and is_free else None

    def _phrase(self, sentence: Sentence, phrase: Phrase, initial_tag: Atom | None) -> None:
        text = phrase.text.removeprefix(" ")
        context = sentence.symbols[0]
        if initial_tag:
            text = self._escape(text[0], context) + self._raw(initial_tag) + self._escape(text[1:], context)
        else:
            text = self._escape(text, context)
        if not phrase.covers:
            self._write(text, None, "insertion")
            return
        first = sentence.symbols[positions_in(phrase.covers)[0]]
        last = sentence.symbols[phrase.covers.bit_length() - 1]
        main = sentence.forced_atom(phrase.covers) if phrase.origin == "forced" else first
        if phrase.origin == "forced" and not main.targets and not (main.kind is Kind.WORD and main.is_markup):
            text = self._raw(main)
        kind = main.link or ("copy" if phrase.origin in ("rule", "forced") else "phrase")
        self._write(text, (first.start, last.end), kind)

    def _between(self, elements: list[Atom | Gap], spaced: bool, begun: bool, following: str = "") -> None:
        """Write the tags and gaps between two words. The space goes on the side of them where the source had it."""
        if any(isinstance(element, Gap) and element.separates for element in elements):
            spaced = False
        previous = None
        for element in elements:
            if isinstance(element, Gap):
                if element.space_before and not element.separates and begun:
                    self._space()
                    spaced = spaced and element.space_after
                self.copy(element.atoms)
                spaced = spaced or (not begun and element.space_after and not element.separates)
                continue
            touches_previous = previous and previous.kind is Kind.CLOSE and previous.end == element.start
            if element.kind is Kind.OPEN and touches_previous:
                spaced = False
            elif spaced and self._space_precedes(element):
                self._space()
                spaced = False
            self._write(self._raw(element))
            previous = element
        if spaced:
            self._space(following)

    def _space_precedes(self, tag: Atom) -> bool:
        space_before, space_after = (
            self._text[tag.start - 1 : tag.start] == " ",
            self._text[tag.end : tag.end + 1] == " ",
        )
        if tag.kind is Kind.OPEN:
            return space_before or not space_after
        return space_before and not space_after

    def _space(self, following: str = "") -> None:
        self._write(self._rules.space_between(self.parts[-1] if self.parts else "", following))

    def _raw(self, atom: Atom) -> str:
        raw = self._rules.quoted(atom.quoted) if atom.quoted else self._text[atom.start : atom.end]
        # A bare < that HTML tolerates could start a tag beside other words.
        return "&lt;" if raw == "<" and self._is_markup and not atom.in_cdata else raw

    def _escape(self, text: str, context: Atom) -> str:
        if context.in_cdata:
            return text.replace("]]>", "]]]]><![CDATA[>")
        return text.translate(self._escapes) if self._is_markup else text

    def _write(self, text: str, source: tuple[int, int] | None = None, kind: LinkKind | None = None) -> None:
        if kind:
            self.links.append(Link(source, (self._length, self._length + len(text)), kind))
        self.parts.append(text)
        self._length += len(text)
