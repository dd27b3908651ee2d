"""Whether a text is in its language at all."""

from collections.abc import Iterator

import regex

from phrasewright.language.attested import exists, has_word_list, lemma_of
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.detection import detect, detectable_languages, likeliest_languages
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.language.scripts import script_pattern
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import plain_prose

_SHARED_SCRIPT = regex.compile(r"[\p{Latin}\p{Cyrillic}]")  # any other tells the language well enough
_FILE_NAME = regex.compile(r"\S*\w[+/_.@]+\w\S*")
_JOINED_WORD = regex.compile(r"\w+(?:-\w+)*")
_LEAST_WORDS = 3
_MOST_RIVALS = 6
_POSSIBLE = 0.01
_SURE = 0.99


@kind("echo", "it is an echo of the source")
def echo(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A name need not be translated, and two languages may share one word."""
    if not is_echo(source, text) or base_language(context.source_language) == base_language(context.language):
        return
    words = [word.text for word in source.prose.words if len(word.text) > 1]
    if len(words) == 1 and not script_pattern(context.language).match(words[0]):
        is_translatable = not words[0].isupper() and bool(
            lemma_of(words[0].lower(), base_language(context.source_language))
        )
    else:
        is_translatable = len(words) > 1 and any(word.islower() for word in words)
    if is_translatable:
        yield Evidence()


@kind("language", "it is not in {lost}")
def another_language(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    given = {word.text.lower() for word in source.prose.words}
    new_words = [word.text for word in text.prose.words if word.text.lower() not in given and len(word.text) > 1]
    in_script = [word for word in new_words if script_pattern(context.language).search(word)]
    # Any language may write an abbreviation or a name in Latin letters.
    foreign = [
        word for word in new_words if word not in in_script and not (word.isascii() and word[1:] != word[1:].lower())
    ]
    is_another_script = len(foreign) > 3 * len(in_script)
    is_a_neighbours = rules_of(context.language).has_a_neighbours_letters("".join(new_words))
    if (
        is_another_script
        or is_a_neighbours
        or _has_other_words([word for word in in_script if _SHARED_SCRIPT.match(word)], context)
    ):
        yield Evidence([language_name(context.language)])


@kind("script", "it has {added}, from the other script of its language")
def other_script(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    letters = rules_of(context.language).letters_of_other_script(text.prose_of_all_forms.text, context.language)
    if added := [letter for letter in letters if letter not in source.text]:
        yield Evidence(added=added, target=text.span_of(added))


def is_echo(source: Analysis, text: Analysis) -> bool:
    """Two English words may become one by a hyphen, as German has it."""
    return _joined_words(source) == _joined_words(text)


def _joined_words(message: Analysis) -> list[str]:
    return [found[0] for found in _JOINED_WORD.finditer(message.prose.text.casefold())]


def _has_other_words(words: list[str], context: Context) -> bool:
    """The detector confuses close languages, and a word list lacks technical words, so both must agree."""
    language = base_language(context.language)
    if len(words) < _LEAST_WORDS:
        return False
    if not has_word_list(language):
        either = language, base_language(context.source_language)
        is_known = language in detectable_languages()
        return is_known and len(words) > _LEAST_WORDS and detect(" ".join(words), either)[0] != language
    unknown = [word for word in words if len(word) > 2 and not exists(word, language)]
    if len(unknown) < max(2, len(words) / 3):
        return False
    candidates = likeliest_languages(" ".join(words))
    for rival, probability in list(candidates.items())[:_MOST_RIVALS]:
        if base_language(rival) == language and probability > 0.5:
            return False
        if base_language(rival) != language and probability > _POSSIBLE and has_word_list(rival):
            only_rivals = sum(exists(word, rival) for word in unknown)
            only_ours = sum(len(word) > 2 and word not in unknown and not exists(word, rival) for word in words)
            least = 1 if probability > _SURE else 3
            if only_rivals >= max(least + 2 * only_ours, len(unknown) / 2):
                return True
    return False


def is_sentence(message: Analysis) -> bool:
    """Say whether English text needs translating in any language. A name such as "Google Play Store" does not."""
    text = message.prose.text
    words = [word.text for word in plain_prose(_FILE_NAME.sub(" ", text)).words]
    if len(words) == 2:
        return words[1].islower() and " " in text and message.final_mark in (".", "!", "?", "…")
    # A name may begin with an article, and so only a later word shows grammar.
    has_grammar = any(word.lower() in FUNCTION_WORDS for word in words[words[:1] == ["The"] :])
    return len(words) > 2 and text.count(" ") >= 2 and (has_grammar or sum(word.islower() for word in words) >= 2)
