"""False alarms of each kind of check on people's text, and its recall on seeded damage.

    python -m benchmarks.checks PROJECTS

Each folder in PROJECTS is an application's checkout. `--show KIND` prints the texts that one kind has found.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from phrasewright import InputError
from phrasewright.files.checking import syntax_of
from phrasewright.language.codes import base_language
from phrasewright.quality.analysis import has_words
from phrasewright.quality.profiles import TABLE, Profile, refusals, warnings
from phrasewright.quality.segments import Original
from phrasewright.quality.wording import message_of
from phrasewright.text.read.words import any_text_lexer
from phrasewright_export.training.judge.corpus import catalogues
from phrasewright_export.training.judge.negatives import cut_in_half

LANGUAGES = "ar bg ca cs da de el es fa fi fr he hi hu id it ja ko nb nl pl pt ro ru sk sv th tr uk zh".split()


def _replacing(pattern, replacement):
    return lambda text: re.sub(pattern, replacement, text, count=1)


def _without_last_sentence(text):
    ends = [found.end() for found in re.finditer(r"[.!?] |。(?=.)", text)]
    return text[: ends[-1]].strip() if ends else text


DAMAGE = {
    "a variable dropped": _replacing(r"%\d?\$?[sd]|%\d|\{\{?\w+\}\}?", ""),
    "a tag left open": _replacing(r"</(\w+)>", r"<\1>"),
    "a number changed": _replacing(r"(?<![\w%{$<.&#])\d+(?![\w$}>])", lambda found: str(int(found[0]) * 2 + 3)),
    "a range without its dash": _replacing(r"(?<=\d) ?[-–] ?(?=\d)", " "),
    "a bracket dropped": _replacing(r"\)", ""),
    "a link changed": _replacing(r"https?://", "https://www.x"),
    "Markdown added": lambda text: f"**{text}**",
    "an end token": lambda text: f"{text}<|im_end|>",
    "a lead-in": lambda text: f"Hier ist die Übersetzung: {text}",
    "a note on a second line": lambda text: f"{text}\n\nNote that this is informal.",
    "cut in half": lambda text: cut_in_half(text) if len(text) > 30 else text,
    "the last sentence dropped": _without_last_sentence,
}


def samples(folder, most):
    """Up to `most` units of each language, with that language's code as its files have it."""
    by_language = defaultdict(list)
    for catalogue in catalogues(folder):
        if base_language(catalogue.language) in LANGUAGES:
            by_language[base_language(catalogue.language)] += [(catalogue.language, unit) for unit in catalogue.units]
    return {name: random.Random(0).sample(found, min(most, len(found))) for name, found in sorted(by_language.items())}


def name_of(kind):
    return f"{kind.check.__module__.rpartition('.')[2]}.{kind.check.__name__}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", type=Path)
    parser.add_argument("--most", type=int, default=1000, help="strings of each language")
    parser.add_argument("--show", nargs="*", default=[], metavar="KIND")
    arguments = parser.parse_args()
    alarms, refused, counts, damaged, caught = (Counter() for _ in range(5))
    for name, units in samples(arguments.projects, arguments.most).items():
        for number, (language, unit) in enumerate(units):
            try:
                original = Original(unit.segment, syntax_of(unit), ("en", language), [], any_text_lexer())
            except InputError:
                continue
            if not has_words(unit.segment.text):
                continue  # no draft is asked for
            checked = original.source, original.analysed(unit.existing), original.context
            as_draft = list(refusals(Profile.DRAFT, *checked))
            found = {each.kind: each for each in (*as_draft, *warnings(Profile.CHECK, *checked))}
            alarms.update(found.keys())
            counts[name] += 1
            refused[name] += bool(as_draft)
            for kind, finding in found.items():
                if any(re.match(pattern, name_of(kind)) for pattern in arguments.show):
                    print(
                        name_of(kind),
                        language,
                        message_of(finding),
                        repr(unit.segment.text),
                        repr(unit.existing),
                        sep="\t",
                    )
            for damage, harm in DAMAGE.items() if not as_draft and number % 3 == 0 else ():
                if (text := harm(unit.existing)) != unit.existing:
                    damaged[damage] += 1
                    caught[damage] += any(original.refusals(text))
    total = counts.total()
    print(f"{total:,} texts by people in {len(counts)} languages; refused as drafts: {refused.total() / total:.2%}")
    print("By language:", ", ".join(f"{name} {refused[name] / counts[name]:.1%}" for name in counts))
    for kind in TABLE:
        if alarms[kind]:
            print(f"{name_of(kind):35}{alarms[kind]:6}{alarms[kind] / counts.total():8.2%}")
    for damage in DAMAGE:
        print(f"{damage:35}{damaged[damage]:6}{caught[damage] / max(damaged[damage], 1):8.0%}")


if __name__ == "__main__":
    main()
