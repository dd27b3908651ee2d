"""Makes a translation begin and end as its source does."""

from itertools import pairwise

from phrasewright.language.scripts import ascii_marks, needs_no_space
from phrasewright.language.table import rules_of
from phrasewright.search.phrases import Phrase
from phrasewright.text.atoms import WORDS, Kind
from phrasewright.text.casing import capitalized, opens_in_capitals
from phrasewright.text.encode.sentence import Sentence

_FINAL_MARKS = ".!?:;,…"
_LONGEST_FALSE_FRIEND = 3  # "in", "an" and "die" are German too


def polish(sentence: Sentence, target: list[Phrase | int]) -> None:
    rules = rules_of(sentence.direction.target_language)
    _drop_stray_stand_ins(sentence, target)
    _match_ending(sentence, target)
    phrases = [phrase for phrase in target if isinstance(phrase, Phrase)]
    for before, phrase in pairwise(phrases):
        if phrase.text.startswith(" ") and needs_no_space(before.text[-1:], phrase.text[1:2]):
            phrase.text = phrase.text[1:]
    # A word that the model only copied gets its capital back.
    copied = {shown: atom.text for atom, shown in sentence.respelled.items() if len(shown) > _LONGEST_FALSE_FRIEND}
    for phrase in phrases if copied else ():
        if phrase.origin == "model" and (word := phrase.text.strip()) in copied:
            phrase.text = phrase.text.replace(word, copied[word])
    first = next(
        (phrase for phrase in phrases if phrase.origin == "forced" or any(map(str.isalnum, phrase.text))), None
    )
    first_word = next(atom for atom in sentence.symbols if atom.kind in WORDS)
    if first and first.origin != "forced" and opens_in_capitals(first_word):
        first.text = capitalized(first.text, rules)
    if sentence.all_caps:
        for phrase in phrases:
            if phrase.origin != "forced" or sentence.forced_atom(phrase.covers).link == "term":
                phrase.text = rules.upper(phrase.text)


def _drop_stray_stand_ins(sentence: Sentence, target: list[Phrase | int]) -> None:
    """A stand-in of several tokens cannot be banned, so a weak model may write it beside its variable."""
    stand_ins = {shown for atom, shown in sentence.shown.items() if atom.stand_in != "itself" and not atom.shown}
    if not stand_ins:
        return
    stand_ins -= {atom.text for atom in sentence.symbols}
    for index in reversed(range(len(target))):
        phrase = target[index]
        if not isinstance(phrase, Phrase) or phrase.origin != "model" or phrase.text.strip() not in stand_ins:
            continue
        neighbours = [*target[max(index - 1, 0) : index], *target[index + 1 : index + 2]]
        if any(isinstance(each, Phrase) for each in neighbours):  # or else it alone fills its tag
            del target[index]


def _match_ending(sentence: Sentence, target: list[Phrase | int]) -> None:
    """A label gains no full stop, and a colon or an ellipsis is neither lost nor changed."""
    symbols = sentence.symbols
    start = len(symbols)
    while symbols[start - 1].kind is Kind.PUNCTUATION and not ascii_marks(symbols[start - 1].text).strip(_FINAL_MARKS):
        start -= 1
    wanted = ascii_marks("".join(atom.text for atom in symbols[start:]))
    if not wanted and next(atom for atom in reversed(symbols) if atom.kind is not Kind.CLOSE).kind is Kind.PUNCTUATION:
        return  # a closing quote or bracket, which languages order differently with the full stop

    found = ""
    end = len(target)
    while end and isinstance(target[end - 1], int):
        end -= 1
    while end > 1 and isinstance(last := target[end - 1], Phrase) and last.origin != "forced":
        if ascii_marks(last.text).strip(_FINAL_MARKS + " ") or (
            not isinstance(target[end - 2], Phrase) and end < len(target)
        ):
            break
        found, end = last.text + found, end - 1
        del target[end]
    last_text = ascii_marks("".join(phrase.text for phrase in target if isinstance(phrase, Phrase)))
    if not found and last_text.rstrip("\"'“”’»)")[-1:] in _FINAL_MARKS and last_text[-1:] in "\"'“”’»)" + wanted:
        return
    # The model may know a language's own form of a mark, such as Armenian's full stop, that the table does not.
    is_own_form = not found.isascii() and ascii_marks(found.strip()) == wanted
    wanted = found.strip() if is_own_form else rules_of(sentence.direction.target_language).marks.get(wanted, wanted)
    if wanted:
        covers = (1 << len(symbols)) - (1 << start)
        for phrase in target:
            if isinstance(phrase, Phrase):
                phrase.covers &= ~covers
        # French puts a space before some marks.
        space = " " if found.startswith(" ") and found.strip() == wanted and wanted[0] in "!?:;" else ""
        target.append(Phrase(space + wanted, covers, "model"))
