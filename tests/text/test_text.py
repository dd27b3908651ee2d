"""The text layer alone: what the model is shown, and what comes back when the model only copies."""

import pytest

from checks import assert_aligned
from fakes import FakeEngine, copying_model, translator_on
from phrasewright import Glossary, InputError, Segment
from phrasewright.text.atoms import Kind
from phrasewright.text.direction import Directions
from phrasewright.text.encode.segment import prepare
from phrasewright.text.lexicon import Lexicon
from phrasewright.text.read.words import Lexer
from phrasewright_export.families.calibration import read_calibration
from phrasewright_export.shipped import FOLDER


@pytest.fixture(scope="module")
def direction(default_bundle):
    return Directions(default_bundle).get("en", "de")


@pytest.fixture(scope="module")
def read(direction):
    def read(text, markup="text", terms=(), **lexer_options):
        return prepare(
            Segment(text, markup), [Glossary(terms)], Lexer(direction.source.carries, **lexer_options), direction
        )

    return read


@pytest.fixture(scope="module")
def copier(default_bundle, direction):
    engine = FakeEngine(copying_model(len(direction.target.pieces), len(direction.prefix)))
    with translator_on(default_bundle, engine, threads=1) as translator:
        yield translator


def fixed(prepared):
    atoms = [atom for sentence in prepared.sentences for atom in sentence.symbols]
    return [prepared.text[atom.start : atom.end] for atom in atoms if atom.kind is Kind.FIXED]


def sentences(prepared):
    return [prepared.text[sentence.symbols[0].start : sentence.symbols[-1].end] for sentence in prepared.sentences]


@pytest.mark.parametrize(
    "placeholder",
    [
        *"%s %d %5.2f %-10s %lld %zu %1$s %2$@ %@ %(name)s %,d %1$tY %<s %#@files@ %1 %L2 %n %d%%".split(),
        *["%{name}", "%NAME%"],
        *"{} {0} {name} {a.b[0]} {0:>{w}} {x!r} {{name}} {{{raw}}} ${name} $name $(HOME) $USER$ #TOKEN#".split(),
        *["{{ user.name | upper }}", "{ $count }", "{% if x %}", "`make clean`", "``a ` b``", "&brandName;"],
        *"https://example.com/a_(b)?x=1&y=%20#z www.example.org/x example.com/path me+you@example.co.uk".split(),
        *"1234567 1,234,567.89 10.2.3 07:45:10 2026-01-31 snake_case _private CamelCase iPhone Node3D".split(),
        *"open() os.path.join() std::move() /usr/bin ~/.config ./run src/main.py C:\\Temp\\a.txt notes.txt".split(),
        *"--dry-run --level=3 -v .gitignore @user %d/%d {w}x{h} %s.txt #%d v{n} %d% \"%s\" '{name}' “%@”".split(),
        *"localhost:8080 example.com:443 src/main.py:120 1:25000 size=100 SHA-256 ABC-1234 %s:8080 1Password".split(),
        "25\u00a0MB",
        "7:45 am",
    ],
)
def test_placeholders_are_found_whole(read, placeholder):
    assert fixed(read(f"Please use {placeholder} here, or {placeholder}.")) == [placeholder] * 2


@pytest.mark.parametrize(
    "text",
    [
        "About 50% of users and 7 % in all",
        "We are 99%sure that it costs $5 and/or more",
        "A well-known light/dark/auto switch, e.g. in the U.S.",
        "The URLs and PDFs of the 1990s (the 21st file(s))",
    ],
)
def test_prose_holds_no_placeholder(read, text):
    assert fixed(read(text)) == []


def test_a_word_of_prose_does_not_join_its_number(read):
    assert fixed(read("Error:404 has been seen since mid-2020")) == ["404", "2020"]


def test_identifiers_can_be_switched_off_and_patterns_added(read):
    text = "Put my_name and [X12X] in {slot}"
    assert fixed(read(text, identifiers=False, patterns=[r"\[X\d+X\]"])) == ["[X12X]", "{slot}"]
    with pytest.raises(InputError, match="bad placeholder pattern"):
        read(text, patterns=["("])


def test_only_placeholders_filled_by_position_are_ordered(read):
    text = 'Move %s and %1$s from {} or {0} to <a href="%s">this %d%% place</a> in <b>`{:d}`</b> {{x}}'
    (sentence,) = read(text, "html").sentences
    ordered = [text[atom.start : atom.end] for atom in sentence.symbols if atom.positional]
    assert ordered == ["%s", "{}", '<a href="%s">', "%d%%", "`{:d}`"]


@pytest.mark.parametrize(
    ("text", "markup", "expected"),
    [
        ("Dr. Lee met J. Smith. Was it No. 5? Yes!", "text", ["Dr. Lee met J. Smith.", "Was it No. 5?", "Yes!"]),
        ('He said "Stop." Then he left.', "text", ['He said "Stop."', "Then he left."]),
        ("We have\nsent it\nNext item\n\nlast one", "text", ["We have\nsent it", "Next item", "last one"]),
        ("<p>We saw\nPeter<br>New line<br>goes on</p>", "html", ["We saw\nPeter", "New line<br>goes on"]),
        ("<b>One here. Two here.</b> <ul><li>Three</li></ul>", "html", ["One here.", "Two here.", "Three"]),
        ("(3)<x id='1'/>The rule\t- a bullet", "xml", ["The rule", "a bullet"]),
        ("Not allowed: %s", "text", ["Not allowed:"]),
        ("<script>if (a<b) say('Hello there')</script><style>p {}</style>", "html", []),
        ("<p translate=no>Stay here</p> <![CDATA[Go there]]>", "html", []),
    ],
)
def test_sentences(read, text, markup, expected):
    assert sentences(read(text, markup)) == expected


def test_an_overlong_sentence_is_split_at_clauses_and_nothing_is_cut(read):
    text = ", ".join(f"the part number{'s' * (n % 2)} that we need" for n in range(60)) + "."
    parts = sentences(read(text))
    assert " ".join(parts) == text
    assert len(parts) > 3
    assert all(part[-1] in ",." for part in parts)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("  Open the <b>old <i>red</i> door</b> now.  ", "html"),
        ("Open <B CLASS='a>b'>the </B>door<a> now</a> &amp; &quot;go&quot; &copy; &#169; here", "html"),
        ("An <b>unclosed tag and a </i>stray one <b>with <u>crossing</b> pairs</u> here", "html"),
        ("It covers 12 km<sup>2</sup> of H<sub>2</sub>O and a forest<sup>7</sup> too", "html"),
        ("<u>F</u>ile menu with an <i class='icon'></i> icon <!-- note --> and<br/>more", "html"),
        ('Press <bpt id="1">&lt;b&gt;</bpt>the key<ept id="1">&lt;/b&gt;</ept> in <ph id="2">Some code</ph>', "xml"),
        ('Go <sc id="1"/>very far<ec startRef="1"/> and<g id="2"> </g>then <ex id="9"/>come back<x id="3"/>.', "xml"),
        ("Choose <m><u>Edit</u><u>Copy</u></m> or <![CDATA[a <b>bold</b> & plain]]> text", "xml"),
        ("Use &lt;b&gt;escaped tags&lt;/b&gt; or [b]these ones[/b] here", "xml"),
        ("Hello <b>world. Next</b> sentence.", "html"),
        ("We love 🎉 Acme™ and Łódź, a ^ b ~ c \\ d {{ e ² 漢字…\r\nand\u00a0more", "text"),
        ("PRIVACY SETTINGS:", "text"),
        ("", "text"),
        (" \n ", "xml"),
    ],
)
def test_a_copying_model_gives_the_input_back(copier, text, markup):
    result = copier.translate(Segment(text, markup), to="de")
    assert result.text == text
    assert not result.warnings
    if markup != "xml":
        assert_aligned(text, result)


@pytest.mark.parametrize(
    ("text", "terms", "expected"),
    [
        ("a hard disk drive here", [("hard disk", "A"), ("disk drive", "B"), ("hard disk drive", "C")], "a C here"),
        ("the disk and disks and DISK", [("disk", "Platte")], "the Platte and Platten and Platte"),
        ("an apple from Apple", [("Apple", "Firma")], "an apple from Firma"),
        ("Online we are online.", [("online", "verbunden")], "Verbunden we are verbunden."),
        ("the name in {name} or a_name", [("name", "Wort")], "the Wort in {name} or a_name"),
        ("use ConnectionPool or C++ now", [("ConnectionPool", "Pool"), ("C++", "Cpp")], "use Pool or Cpp now"),
        ("the hard\ndisk is full", [("hard disk", "Platte")], "the Platte\n is full"),
        ("the European Union (EU) is big", [("European Union", "EU")], "the EU is big"),
    ],
)
def test_terms(copier, text, terms, expected):
    assert copier.translate(Segment(text, terms=terms), to="de").text == expected


def test_a_segments_own_terms_go_before_the_glossary(copier):
    glossary = Glossary([("disk", "Scheibe"), ("lamp", "Leuchte")])
    result = copier.translate(Segment("a disk or lamp", terms=[("disk", "Platte")]), to="de", glossary=glossary)
    assert result.text == "a Platte or Leuchte"


def test_a_term_cannot_become_markup(copier):
    segment = Segment("the lab is here", "html", [("lab", "<script>R&D</script>")])
    assert copier.translate(segment, to="de").text == "the &lt;script&gt;R&amp;D&lt;/script&gt; is here"


def test_a_term_across_a_tag_is_skipped_with_a_warning(copier):
    result = copier.translate(Segment("a <b>hard</b> disk", "html", [("hard disk", "Platte")]), to="de")
    assert result.text == "a <b>hard</b> disk"
    assert result.warnings == ("the term 'hard disk' at character 6 crosses a tag and was skipped",)


@pytest.mark.parametrize(
    ("text", "markup", "message"),
    [
        ("Über <b>bold", "xml", "broken XML at character 6: <b> is not closed"),
        ("plain</b> text", "xml", "broken XML at character 6: a closing tag has no opening tag"),
        ("fish & chips", "xml", "broken XML at character 7: not well-formed"),
        ("x" * 100_001, "text", "100,001 characters; the limit is 100,000"),
        ("<br>" * 5001, "html", "too many tags at character 20001"),
        ("<b>" * 101 + "x" + "</b>" * 101, "html", "nest too deeply at character 301"),
        ("a \ud800", "text", "character 3: a lone surrogate"),
    ],
    ids=range(7),
)
def test_bad_segments_name_cause_and_place(read, text, markup, message):
    with pytest.raises(InputError, match=message):
        read(text, markup)


def test_the_lexicon_restores_letters_in_new_compounds_only_from_known_stems():
    words = read_calibration(FOLDER / "t5-small.json").lexicons["de"]
    respell = Lexicon(words, lambda letter: letter not in "ÄÖ").respell
    assert respell(" \ufffdnderungsprotokolle") == " Änderungsprotokolle"
    assert respell("\ufffdffnen") == "Öffnen"
    assert respell(" \ufffdxyz") is None
