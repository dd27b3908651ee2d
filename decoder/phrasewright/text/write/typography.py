"""Writes the model's own words as the target's readers do. Variables, terms and what was copied stay as they are."""

from collections.abc import Iterable

import regex
from rapidfuzz.distance import Levenshtein

from phrasewright.language.codes import CONVERTIBLE, script_of
from phrasewright.language.rules import COPIED
from phrasewright.language.table import rules_of
from phrasewright.search.phrases import Phrase
from phrasewright.text.edits import Edit
from phrasewright.text.encode.sentence import Sentence

_STRAIGHT_PAIR = regex.compile(r'(?<![A-Za-z\d])"(?=\S)[^"]+(?<=\S)"')


def typeset(sentence: Sentence, target: list[Phrase | int], variant: str) -> None:
    """`variant` is the target language as it was asked for."""
    rules = rules_of(variant)
    direction = sentence.direction
    line = _Line(sentence, target)
    source = " ".join(atom.text for atom in sentence.symbols)
    if "…" in source and "..." not in source:
        line.replace(r"(?<!\.)\.{3}(?!\.)", "…")  # tokenizers make three stops of it
    if '"' in line.text and (rules.rejects_straight_quotes or ("“" in source and '"' not in source)):
        pairs = [pair.span() for pair in _STRAIGHT_PAIR.finditer(line.text)]
        marks = [((start, start + 1, rules.quotes[0]), (end - 1, end, rules.quotes[1])) for start, end in pairs]
        line.edit(edit for pair in marks if all(line.is_own(each[0]) for each in pair) for edit in pair)
    for pattern, replacement in rules.typesetting:
        line.replace(pattern, replacement)
    if direction.target_language in CONVERTIBLE and direction.target_script != script_of(variant):
        line.become(rules.in_script(line.text, variant, source))
    line.become(rules.respelled(line.text, variant), with_terms=True)


class _Line:
    """A sentence's phrases as one text, without its tags. An edit goes to the phrase in which it begins."""

    def __init__(self, sentence: Sentence, target: list[Phrase | int]) -> None:
        self._sentence = sentence
        self._target = target
        self._read()

    def _read(self) -> None:
        self._phrases = [phrase for phrase in self._target if isinstance(phrase, Phrase)]
        self.text = "".join(map(self._shown, self._phrases))

    def _is_term(self, phrase: Phrase) -> bool:
        return self._sentence.forced_atom(phrase.covers).link == "term"

    def _shown(self, phrase: Phrase) -> str:
        if phrase.origin != "forced" or self._is_term(phrase):
            return phrase.text
        return " " * phrase.text.startswith(" ") + COPIED

    def _places(self) -> list[tuple[Phrase, int]]:
        return [(phrase, offset) for phrase in self._phrases for offset in range(len(self._shown(phrase)))]

    def is_own(self, position: int) -> bool:
        return self._places()[position][0].origin != "forced"

    def replace(self, pattern: str, replacement: str) -> None:
        self.edit((match.start(), match.end(), replacement) for match in regex.finditer(pattern, self.text))

    def become(self, text: str, with_terms: bool = False) -> None:
        if text == self.text:
            return
        edits: list[Edit] = []
        for change in Levenshtein.editops(self.text, text):
            end = change.src_pos if change.tag == "insert" else change.src_pos + 1
            edits.append((change.src_pos, end, "" if change.tag == "delete" else text[change.dest_pos]))
        self.edit(edits, with_terms)

    def edit(self, edits: Iterable[Edit], with_terms: bool = False) -> None:
        edits = list(edits)
        if not edits:
            return
        places = self._places()
        # From the end, so that the places before an edit still hold.
        for start, end, new in reversed(edits):
            if start == end:
                self._insert(places, start, new, with_terms)
            elif all(self._may_change(*place, with_terms) for place in places[start:end]):
                for position in reversed(range(start, end)):
                    phrase, offset = places[position]
                    phrase.text = phrase.text[:offset] + new * (position == start) + phrase.text[offset + 1 :]
        self._target[:] = [each for each in self._target if not isinstance(each, Phrase) or each.text.strip(" ")]
        self._read()

    def _may_change(self, phrase: Phrase, offset: int, with_terms: bool) -> bool:
        is_its_space = offset == 0 and phrase.text.startswith(" ")
        return phrase.origin != "forced" or is_its_space or (with_terms and self._is_term(phrase))

    def _insert(self, places: list[tuple[Phrase, int]], position: int, new: str, with_terms: bool) -> None:
        """A letter joins the word before it, and a space or a mark the word after it."""
        joins_before = position == len(places) or (new.isalpha() and position and self.text[position - 1] != " ")
        phrase, offset = places[position - 1] if joins_before else places[position]
        is_open = phrase.origin != "forced" or (with_terms and self._is_term(phrase))
        if joins_before:
            offset += 1
        if is_open or (new == " " and offset == 0):
            phrase.text = phrase.text[:offset] + new + phrase.text[offset:]
        elif not new.isalpha() and not joins_before and not phrase.text[:offset].strip():
            place = next(index for index, each in enumerate(self._target) if each is phrase)
            self._target.insert(place, Phrase(phrase.text[:offset] + new, 0, "model"))
            phrase.text = phrase.text[offset:]
