"""Numbers of several parts become one atom, so that the model cannot change their value: 7:45 am, 6-7, <5, 2.5."""

from collections.abc import Iterator

import regex

from phrasewright.language.table import has_24_hour_clock
from phrasewright.text.atoms import Atom, Kind

_TIME = r"(?P<hour> 0?[1-9] | 1[0-2] ) (?: [:.] (?P<minute> [0-5]\d ) )?"
_HALF = r"[ \u00a0\u202f]? (?P<half> [aApP] ) (?: [mM] | \.[mM] (?: \. (?= ,| [ ] [\p{Ll}\d(] ) )? )"
_UNTIL = rf"(?= [ ]? (?: - | – | to | and | until ) [ ]? (?P<until> 1[0-2] | 0?[1-9] ) (?: [:.]\d\d )? {_HALF} \b )"
_OTHERS = r"""
    (?P<decimal> (?! \A \d+ \. \d+ \.? \s ) \d{1,2} \. \d{1,3} )
  | \d{1,2} (?: : \d\d | / \d{1,2} )
  | \d{1,9} [-–] \d{1,9}
  | (?<! [^\s(] ) (?: [<>≤≥~±≈] | &[lg]t; ) =? \d{1,12} (?: [.,] \d{1,12} )?
"""
_EDGES = r"(?<! \w | \d[.,:/–-] ) (?: {} ) (?! (?<= \w ) \w | [.,:/–-] \d (?<! [mM] .. ) )"
_NUMBERS = {
    True: regex.compile(
        rf"(?<! \w | \d[.,:] ) {_TIME} {_UNTIL} | (?<! \w | \d[.,:] ) {_TIME} {_HALF} (?! (?<= \w ) \w ) | "
        + _EDGES.format(_OTHERS),
        regex.VERBOSE,
    ),
    False: regex.compile(_EDGES.format(_OTHERS), regex.VERBOSE),
}


def join_numbers(text: str, atoms: list[Atom], source_language: str, target_language: str) -> list[Atom]:
    matches = {match.start(): match for match in _NUMBERS[source_language == "en"].finditer(text)}
    return list(_joined(atoms, matches, has_24_hour_clock(target_language))) if matches else atoms


def _joined(atoms: list[Atom], matches: dict[int, "regex.Match[str]"], converts_clock: bool) -> Iterator[Atom]:
    index = 0
    while index < len(atoms):
        match, end = matches.get(atoms[index].start), index + 1
        while match and end < len(atoms) and atoms[end].end <= match.end():
            end += 1
        run = atoms[index:end]
        if not match or run[-1].end != match.end() or any(atom.is_markup or atom.link == "term" for atom in run):
            yield atoms[index]
            index += 1
            continue
        written = "".join(atom.text for atom in run)
        number = Atom(Kind.FIXED, match.start(), match.end(), written, link="placeholder", in_cdata=run[0].in_cdata)
        number.yields_to_terms = True
        if match["decimal"]:
            number.targets = written, written.replace(".", ",")
        elif match.groupdict().get("hour") and converts_clock:
            number.shown = _on_24_hour_clock(match)
            number.targets = (number.shown,)
        yield number
        index = end


def _on_24_hour_clock(match: "regex.Match[str]") -> str:
    hour, is_afternoon = int(match["hour"]) % 12, match["half"].lower() == "p"
    if match["until"] and hour > int(match["until"]) % 12:
        is_afternoon = not is_afternoon  # 9 to 5 pm
    return f"{hour + 12 * is_afternoon}:{match['minute'] or '00'}"
