"""What holds for every format, and what each must mind."""

import io
import plistlib
import random
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

import docx
import pytest
import yaml
from fluent.syntax import ast, parse
from markdown_it import MarkdownIt

from phrasewright import InputError, Translation
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import format_of, read_document, refuse_if_structured
from phrasewright.files.memories.corpora import Corpus
from phrasewright.files.memories.translated import read_memories
from samples import BUILDERS, SAMPLES, word_document
from servers import needs
from shouting import through_syntax, translated

BILINGUAL = ("a.ts", "a.po", "a.xlf", "a.xcstrings")


def kind(name, data=None):
    return format_of(Path(name), data or SAMPLES[name].encode()).name


def shouted(name, to="de", content=None, **options):
    return translated(content or SAMPLES[name], kind(name), to, name=name, **options)


def units(name, content, to="de"):
    data = content if isinstance(content, bytes) else content.encode()
    return read_document(data, kind(name), Purpose(to, path=Path(name))).units


def writing(change):
    return lambda segment: through_syntax(segment, lambda branch: Translation(change(branch.text), 0, (), ()))


EXPECTED = {
    "strings.xml": [
        r"""DON\'T SAY \"%1$s\" TO <xliff:g id="who">the boss</xliff:g>\n<""",
        ">fixed<",
        r"<![CDATA[A <a href=\"x\">LINK</a>]]>",
        "<item>@string/a</item>",
        r">\u0020SPACED\u0020<",
        '"one">%d CAT</item>\n        <item quantity="few">%d CATS</item>\n        <item quantity="other">',
    ],
    "a.strings": ['"key one" = "SAY \\"HI\\" TO %@";', 'bare = "TWO\\nLINES"; // why'],
    "a.stringsdict": ["<key>few</key>\n            <string>%d CATS</string>", ">NSStringPluralRuleType<"],
    "en.yml": [
        "ro:\n",
        "no: PLAIN WORDS  # why",
        "'IT''S HERE'",
        "[FIRST DAY, SECOND DAY]",
        ">\n      WRAPPED LINE\n    literal: |-\n      ONE LINE\n      TWO %{name}\n    order: :day",
        '\n      few: "%{count} CATS"\n      other:',
    ],
    "en.toml": ["'A TITLE'  # why", '"not for users"', '\nfew = "{{.Count}} CATS"\nother', '"""\nONE LINE\nTWO"""'],
    "messages.properties": ["a\\ b = IT''S {0} HERE\nc:PLAIN IT'S\nd={0,choice,0#NO CATS|1#A CAT|1<{0} CATS}"],
    "a.resx": ["<value>USE Acme &amp; {0}</value>", ">fixed<"],
    "a.ts": [
        'language="ro"',
        ">&amp;OPEN %1<",
        "%n CAT</numerusform>\n            <numerusform>%n CATS</numerusform>\n",
    ],
    "a.ftl": [
        "-brand = Acme",
        "SEE { -brand }",
        "= S\n",
        "    [one] YOU HAVE A CAT HERE\n        [few] YOU HAVE { $n } CATS",
    ],
    "a.md": [
        "title: A TITLE\nslug: fixed",
        '# <a id="the-top"></a>THE TOP',
        "SEE [THE TOP](#the-top), `fixed` AND **BOLD WORDS**.",
        "> - [ ] QUOTED ITEM",
        "| LEFT | RIGHT \\| STILL |",
        ':::tip A TIP\n<p align="center">SOME HTML</p>',
        "```\nfixed",
    ],
    "a.mdx": ["<b>fixed</b>", "  INNER TEXT\n", "SAY <A on={() => 2}>THIS</A> TO {user.name}."],
    "a.srt": ["{\\an8}A WRAPPED\nLINE & MORE\n", "- WHO\n- <i>ME</i>\n"],
    "a.vtt": ["NOTE fixed", "line:0\n<v Ann>HI &amp; <00:01.500>BYE"],
    "en.json": ['"arrow-left"', '"cat_few": "{{count}} CATS",\n    "cat_other"'],
    "a.xcstrings": ['"few" : {', '"open" : {\n      "localizations" : {\n        "ro" : {', '"value" : "%lld cats"'],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_what_is_translated_and_how_it_is_written(name):
    output = shouted(name, "ro")
    assert [part for part in EXPECTED[name] if part not in output] == [], output


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - set(BILINGUAL)))
def test_a_translator_that_copies_changes_no_byte(name):
    unmarked = shouted(name, translate=writing(str)).replace("de:\n", "en:\n").replace(' lang="de"', "")
    assert unmarked == SAMPLES[name]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("form", ["mark", "crlf", "utf-16", "indented"])
def test_however_it_was_saved_it_has_the_same_strings(name, form):
    text = SAMPLES[name]
    if form == "indented" and name not in ("a.md", "a.mdx", "a.ftl"):
        text = re.sub(r"(?m)^ +", lambda indent: indent[0] * 2, text)
    text = {"mark": "\ufeff" + text, "crlf": text.replace("\n", "\r\n")}.get(form, text)
    data = ("\ufeff" + text).encode("utf-16-le") if form == "utf-16" else text.encode()
    assert [u.segment.text for u in units(name, data)] == [u.segment.text for u in units(name, SAMPLES[name])]
    output = shouted(name, "ro", data).decode("utf-16" if form == "utf-16" else "utf-8")
    ours, clean = (re.sub('"Content-Type:.*', "", each) for each in (output, shouted(name, "ro")))
    assert ours.removeprefix("\ufeff").split() == clean.split()
    assert form != "crlf" or not re.search("(?<!\r)\n", output)


@pytest.mark.parametrize("name", SAMPLES)
def test_any_damage_gives_a_result_or_an_error_with_a_line(name, request):
    sampler, data = random.Random(name), SAMPLES[name].encode()
    for _ in range(request.config.getoption("--fuzz")):
        damaged = bytearray(data)
        for _ in range(sampler.randint(1, 3)):
            place, other = sampler.randrange(len(damaged)), sampler.randrange(len(data))
            pieces = [
                b"",
                data[other : other + sampler.randint(1, 30)],
                bytes([sampler.choice(b"\"'\\{}[]<>&#:|\n\r\t\0\xff%*")]),
            ]
            damaged[place : place + sampler.choice([0, 1, 1, 8])] = sampler.choice(pieces)
        try:
            assert isinstance(shouted(name, "ro", bytes(damaged), retranslate=True), bytes)
        except InputError as error:
            assert re.match(r"line \d+: |its source language", str(error)), (error, damaged)


HOSTILE = 'l\'a "b": #c, \\ é'


@pytest.mark.parametrize("suffix", BUILDERS)
def test_what_a_translation_holds_stays_text(suffix):
    source = BUILDERS[suffix]({"key": "word"}).encode()
    name = kind(f"a{suffix}", source)
    output = translated(source, name, translate=lambda _: Translation(HOSTILE, 0, (), ()))
    (unit,) = read_document(output, name, Purpose("de", is_translation=True)).translations().values()
    assert unit.existing == HOSTILE


def test_outputs_are_accepted_by_their_own_parsers():
    assert plistlib.loads(shouted("a.stringsdict", "ro").encode())["cats"]["n"]["few"] == "%d CATS"
    assert yaml.safe_load(shouted("en.yml", "ro"))["ro"]["more"]["single"] == "IT'S HERE"
    assert tomllib.loads(shouted("en.toml", "ro"))["cats"].keys() == {"description", "one", "few", "other"}
    assert [type(entry) for entry in parse(shouted("a.ftl", "ro")).body] == [ast.Term, ast.Message, ast.Message]
    render = MarkdownIt().enable("table").render
    before, after = (re.findall(r"</?\w+", render(text)) for text in (SAMPLES["a.md"], shouted("a.md")))
    assert [tag for tag in after if "a" not in tag[1:3]] == [tag for tag in before if "a" not in tag[1:3]]


@needs("msgfmt")
def test_msgfmt_accepts_the_catalogue():
    output = shouted("a.po", "ro", retranslate=True).encode()
    subprocess.run(
        ["msgfmt", "--check-format", "--use-fuzzy", "-o", "-", "-"], input=output, check=True, capture_output=True
    )


def test_a_translation_does_not_become_a_list():
    assert shouted("a.md", content="the first\n", translate=writing(lambda _: "1. Mai")) == "1\\. Mai\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_admonitions_and_tabs_keep_their_shape(line_end):
    page = (
        '!!! note\n    {one}\n\n???+ tip inline "{two}"\n\n    {three}\n\n        code\n\n    === "{four}"\n\n'
        '        {five}\n\n!!! {six}\n\n```\n!!! note "code"\n```\n'
    ).replace("\n", line_end)
    words = "one two three four five six".split()
    content, expected = (page.format(**{word: case(word) for word in words}) for case in (str.lower, str.upper))
    assert shouted("a.md", content=content) == expected


def test_fluent_lines_that_end_in_cr_alone_are_not_read_as_one_message():
    with pytest.raises(InputError, match="line 1: a line ends in CR alone"):
        units("a.ftl", "a = One\rb = Two\r")


def test_notes_and_limits_reach_the_reviewer():
    assert (units("strings.xml", SAMPLES["strings.xml"])[0].max_length, units("a.ftl", SAMPLES["a.ftl"])[0].note) == (
        9,
        "a note",
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ts", b"let a = <TS>b;"),
        ("layout.xml", b"<LinearLayout/>"),
        ("a.rc", b""),
        ("a.php", b""),
        ("a.rst", b""),
    ],
)
def test_a_structured_file_that_no_format_reads_is_refused(name, content):
    assert format_of(Path(name), content) is None
    with pytest.raises(InputError, match="not supported"):
        refuse_if_structured(Path(name))
    refuse_if_structured(Path("corpus.en"))


@pytest.mark.parametrize(
    ("path", "is_locale_file"),
    [
        ("config/locales/devise.en.yml", True),
        ("i18n/active.en.toml", True),
        ("src/messages.properties", True),
        ("config/database.yml", False),
        ("pyproject.toml", False),
        ("src/application.properties", False),
        ("l10n.yaml", False),
    ],
)
def test_configuration_is_not_for_translation(path, is_locale_file):
    assert format_of(Path(path)).is_for_translation(Path(path)) == is_locale_file


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"a.md"}))
def test_every_format_serves_as_a_memory_and_a_corpus(name, tmp_path):
    paths = [tmp_path / language / Path(name).with_stem("app") for language in ("en", "de")]
    for path, text in zip(paths, (SAMPLES[name], shouted(name)), strict=True):
        path.parent.mkdir()
        path.write_text(re.sub(r'#, fuzzy,|needs_review| type="unfinished"|needs-review-translation', _finished, text))
    paths = paths[name in BILINGUAL :]
    memory = read_memories(paths, "en", ["de"])["de"]
    assert shouted(name, memory=memory, translate=writing(lambda _: "?")).count("?") == SAMPLES[name].count("?")
    pairs = list(Corpus.find(list(map(str, paths)), "en", "de"))
    assert pairs and all(source != target == target.replace(source, "") for source, target in pairs)


def _finished(mark):
    return {"#": "#,", " ": ""}.get(mark[0][0], "translated")


def fill_report(document):
    paragraph = document.add_paragraph("we res")
    paragraph.add_run("tarted the ")
    paragraph.add_run("old computer").bold = True
    paragraph.add_run(".\tnext")
    document.add_table(1, 1).cell(0, 0).text = "a cell"
    document.sections[0].header.paragraphs[0].text = "a header"


def test_a_word_sentence_is_whole_across_its_runs_and_formatting_follows_its_words():
    def reorder(text):
        return re.sub(r"we restarted the (<g.*</g>)", r"\1 & wir", text).replace("a ", "eine ")

    output = translated(
        word_document(fill_report), "docx", translate=writing(lambda text: reorder(text).replace("& ", "&amp; "))
    )
    document = docx.Document(io.BytesIO(output))
    assert [(run.text, run.bold) for run in document.paragraphs[0].runs] == [
        ("old computer", True),
        (" & wir.", None),
        ("\t", None),
        ("next", None),
    ]
    assert (document.tables[0].cell(0, 0).text, document.sections[0].header.paragraphs[0].text) == (
        "eine cell",
        "eine header",
    )
    assert b'w:val="de-DE"' in zipfile.ZipFile(io.BytesIO(output)).read("word/styles.xml")


def test_a_word_document_that_is_copied_keeps_its_bytes():
    data = word_document(fill_report)
    assert translated(data, "docx", translate=writing(str)) == data


def test_links_fields_text_boxes_and_tracked_changes_in_word():
    def run(inner):
        return f"<w:r>{inner}</w:r>"

    def field(kind):
        return run(f'<w:fldChar w:fldCharType="{kind}"/>')

    box = run(f"<w:pict><w:txbxContent><w:p>{run('<w:t>boxed</w:t>')}</w:p></w:txbxContent></w:pict>")
    page = (
        field("begin")
        + run("<w:instrText>PAGE</w:instrText>")
        + field("separate")
        + run("<w:t>iv</w:t>")
        + field("end")
    )
    link = f"<w:hyperlink w:anchor='a'>{run('<w:t>here</w:t>')}</w:hyperlink>"
    changes = f"<w:del>{run('<w:delText>gone</w:delText>')}</w:del><w:ins>{run('<w:t> new</w:t>')}</w:ins>"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(
            "word/document.xml",
            f"<w:document xmlns:w='w'><w:p>{run('<w:t>see </w:t>')}{link}{page}{box}{changes}</w:p></w:document>",
        )
    output = zipfile.ZipFile(io.BytesIO(translated(data.getvalue(), "docx"))).read("word/document.xml").decode()
    assert re.findall(r">([^<]+)<", output) == ["SEE ", "HERE", "PAGE", "iv", "BOXED", "gone", " NEW"]
    assert re.search(
        r"<w:hyperlink [^>]*><w:r><w:t[^>]*>HERE</w:t></w:r></w:hyperlink>.*<w:ins>.*NEW.*</w:ins>", output
    )


def test_a_word_document_may_not_unpack_without_bound(monkeypatch):
    monkeypatch.setattr("phrasewright.files.formats.docx.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="too large; the limit is 1,000"):
        translated(word_document(fill_report), "docx")
    with pytest.raises(InputError, match="not a Word document"):
        translated(b"PK nothing", "docx")


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(("to", "word"), [("he", "שלום"), ("ja", "猫犬")])
def test_a_right_to_left_and_an_unspaced_target(name, to, word):
    content = SAMPLES[name].replace("Language: de", f"Language: {to}")
    output = shouted(name, to, content, translate=writing(lambda text: text + word), retranslate=True)
    written = read_document(output.encode(), kind(name), Purpose(to, path=Path(name), is_translation=True))
    texts = [unit.existing if name in BILINGUAL else unit.segment.text for unit in written.units]
    assert any(word in (text or "") for text in texts)
