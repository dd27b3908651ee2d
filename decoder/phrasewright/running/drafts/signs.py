"""Signs that a draft is no translation of its source: a refusal, chatter, an echo or another language."""

import re

import regex

from phrasewright.language.attested import has_word_list, lemma_of
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.detection import detect
from phrasewright.language.scripts import UNSPACED, script_pattern

_CODES = re.compile(r"<[^<>]*>|\{[^{}\s]*\}+|%\S+|\S+://\S+|`[^`]*`|&#?\w+;|(?<!\w)[:$@]\w+")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]+")
_WIDE = regex.compile(rf"[{UNSPACED}\p{{Hangul}}]")
_SHARED_SCRIPT = regex.compile(r"[\p{Latin}\p{Cyrillic}]")  # any other tells the language well enough
_NUMBER = re.compile(r"\d+(?:[.,\xa0\u202f ]\d{3})*")
_REFUSAL = re.compile(
    r"(?i)\bas an ai\b|\blanguage model\b|\bi(?:'m|’m| am) (?:sorry|unable|not able)"
    r"|\bi (?:apologi[sz]e|can(?:no|'|’)t)\b"
    r"|tut mir leid|als (?:eine )?ki\b|ich kann .{0,60}nicht (?:übersetzen|helfen)|je suis désolée?|je ne peux pas"
    r"|lo siento|no puedo|nu pot\b|nie mogę|przepraszam|не могу|извините|申し訳|翻訳できません|抱歉|无法翻译|無法翻譯"
    r"|죄송|لا يمكنني|لا أستطيع|آسف|عذر"
)
_MAY_APOLOGIZE = re.compile(r"(?i)\b(?:sorry|apolog\w+|unfortunately|oops|whoops|excuse|i|ai|model)\b")
_ABOUT_TRANSLATING = (
    r"translat|übersetz|tradu[ciktz]|tłumacz|перевод|перевест|переклад|vertal|översätt|překlad|çeviri"
    r"|翻訳|翻译|翻譯|번역|ترجم|תרגום"
)
_CHATTER = re.compile(
    rf"(?i)(?:{_ABOUT_TRANSLATING})[^\n]{{0,60}}[:：]\s*\S|^(?:sure|certainly|of course)\b[!,]"
    r"|^here(?:'s|’s| is| are)\b"
    r"|```|\b(?:let me know|hope this helps)\b|[(\n]\s*(?:note|explanation|literally)\b"
)
_SHORTEST_FOR_A_RATIO = 12  # characters
_LEAST_RATIO, _MOST_RATIO = 0.3, 2.6


def _plain(text: str) -> str:
    return " ".join(_CODES.sub(" ", text).split())


def has_words(text: str) -> bool:
    return any(map(str.isalpha, _plain(text)))


def is_echo(source: str, draft: str) -> bool:
    ours, theirs = (re.findall(r"\w+(?:-\w+)*", _plain(text).casefold()) for text in (source, draft))
    return ours == theirs


def why_no_translation(source: str, draft: str, own: str, to: str, has_branches: bool = False) -> str:
    """`own` is the source's language. Empty where there is no sign."""
    if not has_words(source):
        return ""
    if not any(map(str.isalnum, _plain(draft))):
        return "it is empty"
    if is_echo(source, draft):
        return "it is an echo of the source" if _needs_translating(source, own, to) else ""
    if _REFUSAL.search(draft) and not _MAY_APOLOGIZE.search(source):
        return "it is a refusal"
    if _is_chatter(source, draft, has_branches):
        return "it has chatter"
    if not has_branches and (wrong_length := _wrong_length(_plain(source), _plain(draft))):
        return wrong_length
    if not has_branches and _has_other_numbers(_plain(source), _plain(draft)):
        return "its numbers are not the source's"
    if _is_in_another_language(_plain(source), _plain(draft), own, to):
        return f"it is not in {language_name(to)}"
    return ""


def _needs_translating(source: str, own: str, to: str) -> bool:
    """A name does not, and nor may one word that two languages share."""
    words = _WORD.findall(_plain(source))
    if base_language(own) == base_language(to):
        return False
    if len(words) == 1 and script_pattern(to).match(words[0]):
        return False
    if len(words) == 1:
        return not words[0].isupper() and bool(lemma_of(words[0].lower(), base_language(own)))
    return any(word.islower() for word in words)


def _is_chatter(source: str, draft: str, has_branches: bool) -> bool:
    is_about_translating = re.search(r"(?i)translat|locali[sz]|here|sure|course|```|\bnote\b", source)
    if _CHATTER.search(draft) and not is_about_translating:
        return True
    if len(source) > 15 and " " in _plain(source) and len(draft) > 1.5 * len(source) and source.strip() in draft:
        return True
    return not has_branches and draft.strip().count("\n") > source.strip().count("\n") * 2


def _size(text: str) -> float:
    """A Chinese character says as much as several letters."""
    return len(text) + 1.5 * len(_WIDE.findall(text))


def _wrong_length(source: str, draft: str) -> str:
    if len(draft) > _MOST_RATIO * max(_size(source), _SHORTEST_FOR_A_RATIO) + 10:
        return "it is far longer than the source"
    if _size(source) > 2 * _SHORTEST_FOR_A_RATIO and _size(draft) < _LEAST_RATIO * _size(source):
        return "it is far shorter than the source"
    return ""


def _has_other_numbers(source: str, draft: str) -> bool:
    """A small number may be spelled out, and a time or a date may be written otherwise."""
    wanted, found = (
        {int(re.sub(r"\D", "", number)[:18]) for number in _NUMBER.findall(text)} for text in (source, draft)
    )
    lost = wanted - found
    if re.search(r"(?i)\d\s?(?:[ap]\.?m\b|[mb]illion|k\b)|\d[:/.]\d", source):
        return False
    return bool(lost and found - wanted) or any(number > 12 for number in lost)


def _is_in_another_language(source: str, draft: str, own: str, to: str) -> bool:
    words = _WORD.findall(draft)
    kept_names = {word for word in _WORD.findall(source) if not word.islower()}
    new_words = [word for word in words if word not in kept_names]
    in_script = [word for word in new_words if script_pattern(to).search(word)]
    if new_words and len(in_script) < len(new_words) / 4:
        return True
    language = base_language(to)
    long_words = [word for word in in_script if len(word) > 2 and _SHARED_SCRIPT.match(word)]
    if not long_words or language == base_language(own):
        return False
    if not has_word_list(language):
        return len(long_words) > 3 and detect(draft, (language, base_language(own)))[0] != language
    # The detector confuses close languages, and a list lacks technical words, so both must agree.
    known = sum(bool(lemma_of(word, language) or lemma_of(word.lower(), language)) for word in long_words)
    return len(long_words) > 2 and known < len(long_words) / 2 and detect(draft)[0] != language
