"""Variables. A translator may reorder, repeat and reformat them, but neither drop one nor make one up."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import count

from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.finding import Context, Evidence, Form, kind
from phrasewright.text.codes import Code
from phrasewright.text.edits import edited
from phrasewright.text.messages.scanning import hidden
from phrasewright.text.messages.selectors import Selector, flattened
from phrasewright.text.messages.template_tags import without_wording
from phrasewright.text.read.placeholders import is_filled_by_position, stands_for_a_number

_PRINTF = re.compile(r"%(?:(\d+)\$)?[-+0#,'.\d*]*(?:\[(\d+)\])?((?:hh|ll|[hlqLzjt])?[A-Za-z@]|<\w+>)")
_BRACED = re.compile(r"([%$]?\{+)[-\s]*([\w.$]+)")
_SAME_TYPES = str.maketrans("iFEGX", "dfegx")
_PLURALS = ("plural of", "selectordinal of")
_LINKS = ("@:", "@.")  # to another string, which a translator may spell out instead
_MAY_BE_TEXT = re.compile(r":\w+|%\d\d+|%-[a-z]")  # as Finnish and Hungarian write endings, and Turkish a percentage
_ALWAYS_GIVEN = re.compile(r"%?\{+\s*count\b.*|%count%|[:@]count|%L?n")  # to each form, by its framework
_TYPED = re.compile(r"\{\s*\w+\s*,\s*([^\W\d]+)\s*[,}]")
_ICU_TYPES = ("number", "date", "time", "spellout", "ordinal", "duration", "choice")
_QUOTED_BRACES = re.compile(r"""(['"])[{}]+\1""")


@kind("syntax", "{added}")
def does_not_parse(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    # A broken source is reported where it is translated.
    if text.error and not source.error:
        yield Evidence(added=[text.error])


@kind("variable", "it lacks {lost} and adds {added}", "it lacks {lost}", "it adds {added}")
def differ(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if source.error or text.error:
        return
    found = _difference(source, text, context.form)
    # Each form is given the same arguments, whichever of them the source's shows.
    if found and (context.general_source is None or _difference(context.general_source, text, context.form)):
        yield found


@kind("variable", "the apostrophe before {added} makes the rest plain text; write two, or use ’")
def quoted_by_apostrophe(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if "'" in text.text and text.syntax.quotes and text.syntax.reads_as_icu(text.view) and not _quoted(source):
        yield from (Evidence(added=[code.written[:60]], target=(code.start - 1, code.end)) for code in _quoted(text))


@kind("variable", "it has {added}, which is a piece of a variable")
def torn(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A model that may not write another % still writes the rest, as in "(name)" or "1$s"."""
    for piece in {found[1] for code in source.codes if (found := re.match(r"%(\(\w+\)|\d\$\w)", code.written))}:
        if piece in text.prose.text and piece not in source.prose.text:
            yield Evidence(added=[piece])


@kind("variable", "it has a stray brace")
def stray_brace(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if _unpaired_braces(text) != _unpaired_braces(source):
        yield from () if source.error else [Evidence()]


@kind("variable", "it has a bare %, which a format string writes as %%")
def bare_percent(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    is_formatted = "%" in source.syntax.escapes and "%" in text.text and _PRINTF.search(source.text)
    if is_formatted and (place := _bare_percent(text)) >= 0 and _bare_percent(source) < 0:
        yield Evidence(target=(place, place + 1))


@kind("variable", "its framework misreads a bare {added}; write {lost}")
def misread_sign(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for span, escape in text.syntax.misread_signs(text.view, source.view):
        yield Evidence([escape], [text.text[slice(*span)]], target=span)


@kind("variable", "{added} is no type of argument; such a word is not translated")
def unknown_type(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for code in text.codes if text.syntax.reads_as_icu(text.view) else ():
        if (typed := _TYPED.match(code.written)) and typed[1] not in _ICU_TYPES and typed[1] not in source.text:
            yield Evidence(added=[repr(typed[1][:60])], target=(code.start, code.end))


def _difference(source: Analysis, text: Analysis, form: Form | None) -> Evidence | None:
    wanted = _variables(source)
    found = _variables(analysed(_parted(text.text, wanted.values()), text.syntax, text.markup, text.reading))
    # A language may need a plural where the source has a plain number, or none where it has one.
    lost = {name for name in wanted.keys() - found.keys() if not name.startswith(_PLURALS + _LINKS)}
    gained = {name for name in found.keys() - wanted.keys() if not name.startswith(_PLURALS + _LINKS)}
    lost -= set(source.syntax.optional)
    has_pipes = "|" in source.text
    if not lost:
        gained = {name for name in gained if not _MAY_BE_TEXT.fullmatch(found[name])}
    if form or has_pipes:
        gained = {name for name in gained if not _ALWAYS_GIVEN.fullmatch(found[name])}
    if has_pipes and not form:
        gained = {name for name in gained if found[name] not in ("{n}", "%d")}
    if form == "none":
        lost = set()
    elif form == "few" or (has_pipes and not form):
        lost = {name for name in lost if not stands_for_a_number(name)}
    if not lost and not gained:
        return None
    lacking = [wanted[name][:60] for name in sorted(lost)]
    added = [found[name][:60] for name in sorted(gained)]
    return Evidence(lacking, added, source.span_of(lacking), text.span_of(added))


@lru_cache(maxsize=1024)
def _variables(message: Analysis) -> dict[str, str]:
    """Return each variable's spelling, by what it means."""
    view = message.view
    found = {
        _meaning(name): name
        for sort, name in message.signature
        if sort == "branch" or (sort == "variable" and not _is_positional(name))
    }
    # A variable may be in an attribute, where the syntax does not look.
    is_in_a_tag = any(re.search("[%{$]", message.text[start:end]) for start, end in view.tags)
    if not is_in_a_tag and not any(_is_positional(name) for _, name in message.signature):
        return found
    opened = [(at, at + 1, " ") for start, end in view.tags for at in (start, end - 1)]
    positions = count(1)
    for code in message.syntax.codes(replace(view, masked=edited(view.text, opened)) if is_in_a_tag else view):
        if code.name and code.kind in ("variable", "known"):
            if index := re.fullmatch(r"%.*\[(\d{1,2})\]\w", code.name):
                positions = count(int(index[1]) + 1)  # Go counts on from there
            found[_meaning(code.name, next(positions) if _is_positional(code.name) else 0)] = code.name
    return found


def _is_positional(name: str) -> bool:
    """Symfony's %days% only begins like printf's %d."""
    return is_filled_by_position(name) and not name.endswith("%")


def _parted(target: str, variables: Iterable[str]) -> str:
    """Words may touch a variable that has no closing sign, as they do in `:nameを追加`."""
    open_ended = sorted((name for name in variables if re.fullmatch(r"(?a):\w+|%arg|%[\d$.]*l*[ds]", name)), key=len)
    if not open_ended:
        return target
    if "%arg" in open_ended:
        target = re.sub(r"%l*[du]", "%arg", target)  # Xcode writes the one for the other
    names = (f"(?i:{name})" if name[0] == ":" else f"(?<!%){re.escape(name)}" for name in reversed(open_ended))
    return re.sub(f"(?>{'|'.join(names)})(?!_)", r" \g<0> ", target)


def _meaning(name: str, position: int = 0) -> str:
    if printf := _PRINTF.fullmatch(name):
        return f"%{printf[1] or printf[2] or position or ''}${printf[3].translate(_SAME_TYPES)}"
    if name.startswith(("{{<", "{{%", "{%")):
        return without_wording(name)
    if braced := _BRACED.match(name):
        return f"{braced[1]}{braced[2]}}}"
    if name.startswith((":", "$")):
        return name.lower()
    if name.startswith("<%"):
        return name.replace(" ", "")
    return f"{name}{position or ''}"


def _quoted(message: Analysis) -> list[Code]:
    """Return the arguments right after an apostrophe that nothing closes. ICU then reads the rest as text."""
    parts = list(flattened(message.tree))
    ends = {part[1] for part in parts if isinstance(part, tuple) and message.text[part[0] : part[1]].endswith("'")}
    openings = [part.opening for part in parts if isinstance(part, Selector)]
    selectors = [Code(*each.source, "variable", each.text) for each in openings if each.source]
    quoted = [code for code in (*message.codes, *selectors) if code.start in ends and code.written[0] in "{#"]
    # FormatJS does the same before a tag.
    tags = message.view.tags if message.syntax.is_icu else ()
    after_one = [
        (start, end) for start, end in tags if re.fullmatch("[^']?'<", message.text[max(start - 2, 0) : start + 1])
    ]
    return quoted + [Code(start, end, "variable", message.text[start:end]) for start, end in after_one]


def _unpaired_braces(message: Analysis) -> int:
    unquoted = _QUOTED_BRACES.sub("", message.view.masked)
    return unquoted.count("{") - unquoted.count("}")


def _bare_percent(message: Analysis) -> int:
    return hidden(message.view.masked, [(code.start, code.end) for code in message.codes]).find("%")
