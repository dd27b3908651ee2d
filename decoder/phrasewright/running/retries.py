"""The reasons to search a sentence again. Each looks at a result, and gives the remedy for its fault, or None."""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

from phrasewright.language.address import unwanted_pronouns
from phrasewright.search.result import Result
from phrasewright.search.source import Option
from phrasewright.text.atoms import Kind
from phrasewright.text.encode.forbidden import forbidden_uses, tokens_of_match
from phrasewright.text.encode.remedy import Remedy
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.read.rough import DIGITS

_UNEXPECTED_TERM = -3.0  # the score of its option
_ECHOED_SHARE = 0.75
_HOPELESS_PER_POSITION = -2.0


class Stage(NamedTuple):
    """The reasons of one stage that apply are mended together, in one more search."""

    name: str
    most_searches: int
    is_a_gamble: bool = False  # the model gets another input, and may do worse with it


PRUNING = Stage("pruning", 1)
WORDING = Stage("wording", 5)
INPUT = Stage("input", 1, is_a_gamble=True)


def finished_by_rule(sentence: Sentence, result: Result) -> Remedy | None:
    """No hypothesis placed every tag and term, so a rule did."""
    return Remedy(is_careful=True) if result.finished_by_rule else None


def forbidden_term(sentence: Sentence, result: Result) -> Remedy | None:
    return _banning(sentence, list(forbidden_uses(result.derivation, sentence.forbidden).values()))


def wrong_address(sentence: Sentence, result: Result) -> Remedy | None:
    direction = sentence.direction
    if "informal" not in direction.controls or sentence.guide:
        return None
    source = " ".join(atom.text for atom in sentence.symbols)
    pattern = unwanted_pronouns(source, direction.formality, direction.target_language)
    tokens = tokens_of_match(result.derivation, pattern) if pattern else []
    return _banning(sentence, [tokens] if tokens else [])


def unlikely_term(sentence: Sentence, result: Result) -> Remedy | None:
    """Around a target that the model never expected, articles agree with the word that it had in mind."""
    unexpected = set()
    for item in result.derivation:
        if item.option and item.option.origin == "forced" and item.previous:
            atom = sentence.symbols[item.option.covers.bit_length() - 1]
            hides_plural = atom.inflection and atom.targets == atom.base_targets
            may_be_shown = atom.link == "term" and len(atom.targets) == 1 and not hides_plural
            if may_be_shown and item.score - item.previous.score < _UNEXPECTED_TERM:
                unexpected.add(atom)
    return Remedy(shown_as_target=frozenset(unexpected)) if unexpected else None


def lost_number(sentence: Sentence, result: Result) -> Remedy | None:
    """Find a number that is lost, or whose value has changed. A 1 may become an article."""
    numbers = [atom for atom in sentence.symbols if atom.kind is Kind.WORD and atom.text.isdecimal()]
    if not numbers:
        return None
    written = "".join(option.text for option in _options(result))
    own = Counter(int(digits[:9]) for atom in sentence.symbols for digits in DIGITS.findall(atom.shown or atom.text))
    lost = own - Counter(int(digits[:9]) for digits in DIGITS.findall(written))
    if any(lost[int(atom.text[:9])] and atom.text != "1" for atom in numbers):
        return Remedy(forced=frozenset(numbers))
    return None


def lost_bracket(sentence: Sentence, result: Result) -> Remedy | None:
    """Find a lost bracket around a placeholder.

    A translation may well work other words in brackets into its sentence.
    """
    symbols = sentence.symbols
    held = {atom for before, atom in pairwise(symbols) if before.text == "(" and atom.link == "placeholder"}
    if not held:
        return None
    opened = closed = 0
    has_left = False
    for option in _options(result):
        if option.origin == "forced" and opened <= closed and symbols[option.covers.bit_length() - 1] in held:
            has_left = True
        opened += option.text.count("(")
        closed += option.text.count(")")
    brackets = [atom for atom in symbols if atom.text in ("(", ")") and atom.kind is Kind.PUNCTUATION]
    if brackets and (has_left or opened + closed < len(brackets)):
        return Remedy(forced=frozenset(brackets))
    return None


def unpaired_bracket(sentence: Sentence, result: Result) -> Remedy | None:
    """The source's own brackets are then placed like tags, and the model may write none."""
    brackets = [atom for atom in sentence.symbols if atom.text in ("(", ")") and atom.kind is Kind.PUNCTUATION]
    written = "".join(option.text for option in _options(result))
    if not _is_paired("".join(atom.text for atom in sentence.symbols)) or _is_paired(written):
        return None
    pieces = enumerate(sentence.direction.vocabulary.pieces)
    return Remedy(
        forced=frozenset(brackets), banned=frozenset(token for token, piece in pieces if "(" in piece or ")" in piece)
    )


def _is_paired(text: str) -> bool:
    depths = [0, *accumulate((sign == "(") - (sign == ")") for sign in text)]
    return min(depths) == depths[-1] == 0


def echo(sentence: Sentence, result: Result) -> Remedy | None:
    """The model copied the sentence instead of translating it."""
    atoms = (atom for atom in sentence.symbols if atom.kind is Kind.WORD and atom.text.isalpha())
    words = [sentence.respelled.get(atom, atom.text) for atom in atoms]
    may_be_a_name = not any(word.islower() for word in words[1:])
    written = {option.text.strip().lower() for option in _options(result) if option.origin != "forced"}
    if may_be_a_name or sum(word.lower() in written for word in words) < _ECHOED_SHARE * len(words):
        return None
    return Remedy(discourages_echo=True)


class Reason(NamedTuple):
    find: Callable[[Sentence, Result], Remedy | None]
    stage: Stage
    is_last_resort: bool = False  # it counts only if no other reason of its stage applies


# The first stage with a reason that applies, and with searches left, is tried.
REASONS = [
    Reason(finished_by_rule, PRUNING),
    Reason(forbidden_term, WORDING),
    Reason(wrong_address, WORDING),
    Reason(unlikely_term, INPUT),
    Reason(lost_number, INPUT),
    Reason(lost_bracket, INPUT),
    Reason(unpaired_bracket, INPUT),
    Reason(echo, INPUT, is_last_resort=True),
]


def next_try(sentence: Sentence, result: Result, tried: Counter[Stage]) -> tuple[Stage, Remedy] | None:
    found: tuple[Stage, Remedy] | None = None
    for find, stage, is_last_resort in REASONS:
        # What a phrase table or a draft says does not depend on the encoder's input.
        is_given = sentence.direction.table_only or sentence.guide is not None
        if tried[stage] >= stage.most_searches or (stage.is_a_gamble and is_given):
            continue
        if found and (found[0] != stage or is_last_resort):
            continue
        if remedy := find(sentence, result):
            found = stage, (found[1] | remedy if found else remedy)
    return found


def better(sentence: Sentence, before_gamble: Result, after: Result) -> Result:
    """Return the later result, unless the model found it hopeless: some text is right as it stands."""
    least_score = before_gamble.score + _HOPELESS_PER_POSITION * len(sentence.symbols)
    is_hopeless = after.finished_by_rule or after.score < least_score
    return before_gamble if is_hopeless and not sentence.remedy.forced else after


def _options(result: Result) -> list[Option]:
    return [item.option for item in result.derivation if item.option]


def _banning(sentence: Sentence, uses: list[list[int]]) -> Remedy | None:
    """Ban each use's longest token, which the fewest other words need."""
    pieces = sentence.direction.vocabulary.pieces
    banned = frozenset(max(tokens, key=lambda token: len(pieces[token])) for tokens in uses)
    return Remedy(banned=banned) if banned else None
