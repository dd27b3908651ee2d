"""What platforms call a language in the names of files and folders."""

import re
from functools import cache, lru_cache

import langcodes
from babel import Locale

from phrasewright.language.codes import is_pseudo
from phrasewright_client.request import split_formality

SLOT = "\0"  # stands for the language in a path

_ANDROIDS = {"he": "iw", "id": "in", "yi": "ji"}
_PRESENT_CODES = {old: code for code, old in _ANDROIDS.items()}
_GETTEXTS = {"sr-Latn": "sr@latin", "uz-Cyrl": "uz@cyrillic", "be-Latn": "be@latin"}
_GETTEXTS |= {"zh-Hans": "zh_CN", "zh-Hant": "zh_TW"}
_MODIFIERS = {"latin": "Latn", "cyrillic": "Cyrl"}
_NAME = re.compile(
    r"(?:b\+)?(?P<language>[a-z]{2,3})"
    r"(?:[-_+](?P<script>[A-Z][a-z]{3}|han[st]|latn|cyrl))?"
    r"(?:[-_+](?:r(?=[A-Z]{2}))?(?P<region>[A-Za-z]{2}|419))?"
    r"(?:@(?P<modifier>latin|cyrillic))?"
    r"(?:[-_@](?P<formality>(?:in)?formal))?"
)
# A whole folder, or the beginning or the end of a folder's name or of a file's stem.
_IN_A_PATH = re.compile(rf"(?:(?<=[/._-])|^)(?=({_NAME.pattern})(?=/|\.|$))")


@cache
def _english() -> Locale:
    return Locale("en")


@lru_cache(maxsize=4096)
def code_of(name: str) -> str:
    """`pt-rBR` and `pt_br` are `pt-BR`, `iw` is `he`, and `sr@latin` is `sr-Latn`. Empty for what is no language."""
    found = _NAME.fullmatch(name)
    if not found:
        return ""
    language = _PRESENT_CODES.get(found["language"], found["language"])
    script = (found["script"] or _MODIFIERS.get(found["modifier"], "")).title()
    region = (found["region"] or "").upper()
    if language not in _english().languages or (script and script not in _english().scripts):
        return ""
    if region and region not in _english().territories:
        return ""
    code = "-".join(filter(None, (language, script, region)))
    return f"{code}_{found['formality']}" if found["formality"] else code


def language_slots(path: str) -> list[tuple[str, str]]:
    """Each way to read a language in a path: the path with SLOT in its place, and its name there."""
    stem_end = path.rfind(".")
    slots = []
    end = 0
    for match in _IN_A_PATH.finditer(path[:stem_end] if stem_end > 0 else path):
        name = match[1]
        if match.start() >= end and code_of(name):
            end = match.end(1)
            # As in de/messages.de.yml, it may stand twice.
            everywhere = rf"(?:(?<=[/._-])|^){re.escape(name)}(?=/|\.)"
            slots.append((re.sub(everywhere, SLOT, path), name))
    return list(dict.fromkeys(slots))


def spellings_of(to: str, field: str, is_gettext: bool = False) -> list[str]:
    """The names that a language may have in a project. The first is for a file that does not exist yet."""
    hyphens = to if to.endswith("formal") else to.replace("_", "-")
    underscores = to.replace("-", "_")
    if field == "android":
        language, *rest = re.split("[-_]", to)
        return [
            _android(_ANDROIDS.get(language, language), rest),
            _android(language, rest),
            "+".join(["b", language, *rest]),
        ]
    first = [to]
    if field == "posix":
        first = [_GETTEXTS.get(hyphens, underscores) if is_gettext else underscores]
    others = [hyphens, underscores, hyphens.lower(), underscores.lower(), _GETTEXTS.get(hyphens, to)]
    language, formality = split_formality(to)
    if formality:
        others += [f"{language}{separator}{formality}" for separator in "_-@"]
    return list(dict.fromkeys([*first, *others, _ANDROIDS.get(to, to)]))


def _android(language: str, rest: list[str]) -> str:
    if not rest:
        return language
    if len(rest) == 1 and len(rest[0]) == 2:
        return f"{language}-r{rest[0]}"
    return "+".join(["b", language, *rest])


def usual_variant(code: str) -> str:
    """`de` is usually `de-DE`. Any other code stays."""
    if not code.isalpha():
        return code
    return f"{code}-{langcodes.get(code).maximize().territory}"


def parents_of(code: str) -> list[str]:
    """Return what it falls back on, nearest first. Never another script."""
    if is_pseudo(code):
        return []
    parts = re.split("[-_]", split_formality(code)[0])
    last = len(parts) if split_formality(code)[1] else len(parts) - 1
    parents = ["-".join(parts[:length]) for length in range(last, 0, -1)]
    try:
        script = langcodes.get("-".join(parts)).maximize().script
        return [each for each in parents if langcodes.get(each).maximize().script == script]
    except ValueError:
        return []
