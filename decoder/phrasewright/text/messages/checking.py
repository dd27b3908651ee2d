"""Compares a translation with its source, both read in their syntax: variables, tags and branches."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Literal

from phrasewright.errors import InputError
from phrasewright.text.edits import edited
from phrasewright.text.messages.scanning import View, hidden
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.read.placeholders import is_filled_by_position, stands_for_a_number
from phrasewright.text.read.tags import scan_tags
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup

# No syntax has a code without one of these.
_MAY_BE_SYNTAX = re.compile(r"[%{}$@*_`\[\]<|#&~\\]|[:!]\w")
_SIMPLE_VARIABLE = re.compile(r"(?<![^\s(\"])(\{\{\w+\}\}|%?\{\w+\}|%(?:\d\$)?[sd@])(?![^\s).,:?!\"])")
_PRINTF = re.compile(r"%(?:(\d+)\$)?[-+0#,'.\d*]*((?:hh|ll|[hlqLzjt])?[A-Za-z@]|<\w+>)")
_BRACED = re.compile(r"([%$]?\{+)[-\s]*([\w.$]+)")
_SAME_TYPES = str.maketrans("iFEGX", "dfegx")

_PLURALS = ("plural of", "selectordinal of")
_LINKS = ("@:", "@.")  # to another string, which a translator may spell out instead
_MAY_BE_TEXT = re.compile(r":\w+|%\d\d+|%-[a-z]")  # as Finnish and Hungarian write endings, and Turkish a percentage
_ALWAYS_GIVEN = re.compile(r"%?\{+\s*count\b.*|%count%|[:@]count|%L?n")  # to each form, by its framework
_QUOTED_BRACES = re.compile(r"""(['"])[{}]+\1""")

# How many numbers a plural form serves. One for a few may spell its number out.
Form = Literal["none", "few", "many"]
Signature = Counter[tuple[str, str]]


def lost_or_gained(syntax: Syntax, source: str, target: str, markup: Markup, reading: Reading = USUAL) -> str:
    """For our own translations, which must have every code as often as the source, to the letter."""
    if not _MAY_BE_SYNTAX.search(source + target * bool(syntax.sigils)):
        return ""
    try:
        wanted, found = (_signature(syntax, text, markup, reading) for text in (source, target))
    except InputError as error:
        return str(error)
    gained = [name for _, name in found - wanted if name.startswith(syntax.sigils)]
    return _described([name for _, name in wanted - found], gained)


def mismatch(
    syntax: Syntax, source: str, target: str, markup: Markup, *, form: Form | None = None, tags: bool = True
) -> str:
    """For a person's, who may reorder, repeat and reformat variables. `form` is for a form of a plural."""
    if _has_the_same_simple_variables(source, target):
        return ""
    try:
        wanted = _essence(syntax, source, markup, tags)
    except InputError:
        return ""  # a broken source is reported where it is translated
    try:
        found = _essence(syntax, _parted(target, wanted.values()), markup, tags)
    except InputError as error:
        return str(error)
    lost = wanted.keys() - found.keys()
    gained = found.keys() - wanted.keys()
    # A language may need a plural where the source has a plain number, or none where it has one.
    lost = {name for name in lost if not name.startswith(_PLURALS + _LINKS)} - set(syntax.optional)
    gained = {name for name in gained if not name.startswith(_PLURALS + _LINKS)}
    if not lost:
        gained = {name for name in gained if not _MAY_BE_TEXT.fullmatch(found[name])}
    if form or "|" in source:
        gained = {name for name in gained if not _ALWAYS_GIVEN.fullmatch(found[name])}
    if "|" in source and not form:
        gained = {name for name in gained if found[name] not in ("{n}", "%d")}
    if form == "none":
        lost = set()
    elif form == "few" or (not form and "|" in source):
        lost = {name for name in lost if not stands_for_a_number(name)}
    for name in sorted(lost):
        # A tag with no partner is read as text, so what it holds is not found.
        if any(wanted[name] in tag[1:-1] for tag in re.findall(r"<\w++\s[^<>]*+>", target)):
            return f"the tag that holds {wanted[name][:60]} is not closed"
    problem = _described([wanted[name] for name in sorted(lost)], [found[name] for name in sorted(gained)])
    return problem or _stray_sign(syntax, View.of(source, markup), View.of(target, markup))


def _parted(target: str, variables: Iterable[str]) -> str:
    """Words may touch a variable that has no closing sign, as they do in `:nameを追加`."""
    open_ended = sorted((name for name in variables if re.fullmatch(r"(?a):\w+|%arg|%[\d$.]*l*[ds]", name)), key=len)
    if not open_ended:
        return target
    if "%arg" in open_ended:
        target = re.sub(r"%l*[du]", "%arg", target)  # Xcode writes the one for the other
    names = (f"(?i:{name})" if name[0] == ":" else f"(?<!%){re.escape(name)}" for name in reversed(open_ended))
    return re.sub(f"(?>{'|'.join(names)})(?!_)", r" \g<0> ", target)


def _stray_sign(syntax: Syntax, source: View, target: View) -> str:
    """A sign that begins no variable makes formatting throw."""
    if _unpaired_braces(target) != _unpaired_braces(source):
        return "it has a stray brace"
    is_formatted = "%" in syntax.escapes and bool(_PRINTF.search(source.masked))
    if is_formatted and _has_bare_percent(syntax, target) and not _has_bare_percent(syntax, source):
        return "it has a bare %, which a format string writes as %%"
    return ""


def _unpaired_braces(view: View) -> int:
    unquoted = _QUOTED_BRACES.sub("", view.masked)
    return unquoted.count("{") - unquoted.count("}")


def _has_bare_percent(syntax: Syntax, view: View) -> bool:
    return "%" in hidden(view.masked, [(code.start, code.end) for code in syntax.codes(view)])


def syntax_error(syntax: Syntax, text: str, markup: Markup) -> str:
    """Why a message does not parse, if it does not."""
    try:
        syntax.signature(View.of(text, markup))
    except InputError as error:
        return str(error)
    return ""


def _has_the_same_simple_variables(source: str, target: str) -> bool:
    """Most strings do, and a scan costs fifty times as much. An apostrophe may quote a variable."""
    if not _MAY_BE_SYNTAX.search(source + target):
        return True
    wanted, found = _SIMPLE_VARIABLE.split(source), _SIMPLE_VARIABLE.split(target)
    rest = " ".join(wanted[::2] + found[::2])
    return wanted[1::2] == found[1::2] and "'" not in rest and not _MAY_BE_SYNTAX.search(rest)


def _signature(syntax: Syntax, text: str, markup: Markup, reading: Reading) -> Signature:
    view = View.of(text, markup, reading)
    return syntax.signature(view) + Counter(
        ("tag", text[start:end]) for start, end in view.tags if "CDATA" not in text[start:end]
    )


def _essence(syntax: Syntax, text: str, markup: Markup, with_tags: bool) -> dict[str, str]:
    """Each code's spelling, by what it means."""
    view, positions, found = View.of(text, markup), count(1), {}
    # A variable may be in an attribute, where the syntax does not look.
    inside = " ".join(text[start:end] for start, end in view.tags if re.search("[%{$]", text[start:end]))
    signature = syntax.signature(view)
    for kind, name in signature:
        if kind == "variable" and is_filled_by_position(name):
            continue
        if kind in ("variable", "branch") or (kind == "tag" and with_tags and name.strip("*_~[]")):
            found[_meaning(name)] = name
    opened = [(at, at + 1, " ") for start, end in view.tags for at in (start, end - 1)]
    everywhere = syntax.codes(View(text, markup, edited(text, opened) if inside else view.masked))
    for code in everywhere if inside or any(is_filled_by_position(name) for _, name in signature) else ():
        if code.name and code.kind in ("variable", "known"):
            found[_meaning(code.name, next(positions) if is_filled_by_position(code.name) else 0)] = code.name
    if with_tags and view.tags:
        paired = {start for start, _ in view.tags}
        names = (tag.name for tag in scan_tags(text, markup, 0, len(text)) if tag.start in paired and tag.name)
        found |= {f"<{name}>": f"<{name}>" for name in names if name not in ("br", "wbr")}
    return found


def _meaning(name: str, position: int = 0) -> str:
    if printf := _PRINTF.fullmatch(name):
        return f"%{printf[1] or position or ''}${printf[2].translate(_SAME_TYPES)}"
    if braced := _BRACED.match(name):
        return f"{braced[1]}{braced[2]}}}"
    if name.startswith((":", "$")):
        return name.lower()
    if name.startswith("<%"):
        return name.replace(" ", "")
    return f"{name}{position or ''}"


def _described(lost: list[str], gained: list[str]) -> str:
    parts = [
        f"{verb} {', '.join(name[:60] for name in names[:5])}"
        for verb, names in (("lacks", lost), ("adds", gained))
        if names
    ]
    return f"it {' and '.join(parts)}" if parts else ""
