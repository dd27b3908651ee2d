"""What sync knows of frameworks: values of the program, fallback, plurals and the names of locales."""

import io
import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from checking import mismatch
from phrasewright import Segment
from phrasewright.language.framework_plurals import laravel_forms, qt_forms, symfony_forms
from phrasewright.text.messages.registry import syntax_named
from shouting import shout, translated
from syncing import configure, lay_out, read, sync, write

pytestmark = pytest.mark.usefixtures("sent")


def resources(content):
    return f"<resources>\n{content}\n</resources>\n"


def test_values_of_the_program_are_not_translated():
    variants = [{"declarations": ["input count"], "selectors": ["count"], "match": {"count=one": "one"}}]
    values = {"dates": {"month": "long", "ampm": "short"}, "dateFormat": "MMM D", "message": variants}
    write("en.json", culture="en-US", dir="ltr", units={"day": "day", "month": "month"}, **values)
    configure(targets='["ar"]')
    assert sync() == 0
    variants[0]["match"] = {"count=one": "ONE"}
    assert read("ar.json") == values | {"culture": "ar-EG", "dir": "rtl", "units": {"day": "DAY", "month": "MONTH"}}


def test_rails_gets_its_display_formats_from_cldr():
    date = {"order": ["year", "month"], "formats": {"long": "%B %d, %Y", "export": "%Y-%m-%d"}}
    source = yaml.dump({"en": {"a": "text", "date": date, "number": {"format": {"separator": ".", "delimiter": ","}}}})
    lay_out({"en.yml": source})
    configure("en.yml", "{lang}.yml", targets='["de_formal"]')
    assert sync() == sync("--check") == 0
    for written in (
        yaml.safe_load(Path("de_formal.yml").read_text())["de_formal"],
        yaml.safe_load(translated(source, "yaml"))["de"],
    ):
        assert written["date"] == date | {"formats": {"long": "%-d. %B %Y", "export": "%Y-%m-%d"}}
        assert written["number"] == {"format": {"separator": ",", "delimiter": "."}}


def test_androids_stored_values_are_left_out():
    arrays = {"theme_values": "light", "modes": "NOT_SET", "order": "by date", "steps": "close it"}
    strings = "\n".join(f'<array name="{name}"><item>{item}</item></array>' for name, item in arrays.items())
    lay_out(
        {
            "res/values/arrays.xml": resources(strings),
            "res/values/donottranslate.xml": resources('<string name="a">some words</string>'),
            "res/xml/settings.xml": '<ListPreference android:entryValues="@array/order"/>',
        }
    )
    configure("res/values/*.xml", "res/values-{android}/*.xml", targets='["he"]')
    assert sync() == 0 and [path.name for path in Path("res/values-iw").iterdir()] == ["arrays.xml"]
    assert Path("res/values-iw/arrays.xml").read_text() == resources(
        '<array name="steps"><item>CLOSE IT</item></array>'
    )


@pytest.mark.parametrize(
    ("value", "expected"), [("Bad format here", "BAD FORMAT HERE"), ("dd MMM yyyy", "dd MMM yyyy")]
)
def test_a_resx_key_does_not_decide_alone(value, expected):
    assert expected in translated(f'<root><data name="A.DateFormat"><value>{value}</value></data></root>', "resx")


def test_what_all_translators_leave_is_copied():
    write("en.json", mode="sepia", close="close", new="fresh")
    for code in ("es", "it", "pl"):
        write(f"{code}.json", mode="sepia", close=f"mine {code}")
    configure()
    assert sync() == 0 and read() == {"mode": "sepia", "close": "CLOSE", "new": "FRESH"}


def test_gaps_that_people_meant_stay():
    write("en.json", suffixAgo="ago", title="a title", names={"list": ["apple"]})
    write("de.json", suffixAgo="", title="", names={"@info": "inherited"})
    configure()
    assert sync() == sync("--check") == 0
    assert read() == {"suffixAgo": "", "title": "A TITLE", "names": {"@info": "inherited"}}


def test_links_and_highlighted_code():
    code = "{% highlight sh %}\nmake it\n{% endhighlight %}\n"
    page = f"![a](../img/a%20b.png) [b](other.md#x) [c](gone.md) `[d](../img/c.png)`\n\n[e]: ../img/c.png\n\n{code}"
    lay_out({"docs/page.md": page, "docs/other.md": "text\n", "img/a b.png": "", "img/c.png": ""})
    configure("docs/*.md", "i18n/{lang}/*.md")
    assert sync() == sync("--check") == 0
    written = Path("i18n/de/page.md").read_text()
    for part in (
        "(../../img/a%20b.png)",
        "(other.md#x)",
        "(gone.md)",
        "`[d](../img/c.png)`",
        ": ../../img/c.png",
        code,
    ):
        assert part in written


STRINGS = {f"k{number}": f"text {number}" for number in range(10)}
PEOPLES = {key: f"mine {text}" for key, text in STRINGS.items()}


def test_a_regional_file_holds_only_what_differs():
    write("en.json", **STRINGS, new="fresh")
    write("de.json", **PEOPLES)
    write("de-AT.json", k0="mine in Vienna")
    configure(targets='["de-AT", "de", "en-GB"]')
    assert sync() == sync("--check") == 0
    assert read("de-AT.json") == {"k0": "mine in Vienna"} and not Path("en-GB.json").exists()


def test_a_complete_one_stays_complete_and_takes_a_persons_words():
    write("en.json", **STRINGS, new="fresh")
    write("pt.json", **PEOPLES)
    write("pt-BR.json", **dict.fromkeys(list(STRINGS)[1:], "mine in Rio"))
    configure(targets='["pt-BR"]')
    assert sync() == 0 and (read("pt-BR.json")["k0"], read("pt-BR.json")["new"]) == ("mine text 0", "FRESH")


@pytest.mark.parametrize(
    ("to", "suffix", "line"), [("sr-Latn", "json", '{{"a": "{}"}}'), ("sr-RS", "strings", '"a" = "{}";')]
)
def test_no_fallback_across_scripts_or_where_the_framework_has_none(to, suffix, line):
    lay_out({f"en.{suffix}": line.format("text"), f"sr.{suffix}": line.format("mine")})
    configure(f"en.{suffix}", f"{{lang}}.{suffix}", targets=f'["{to}"]')
    assert sync() == 0 and ("TEXT" if suffix == "json" else "mine") in Path(f"{to}.{suffix}").read_text()


def test_plural_rules_are_the_frameworks():
    assert len(symfony_forms("he")) == len(qt_forms("he")) == 2 and len(laravel_forms("tr")) == 1
    assert [each.number for each in qt_forms("lv")] == ["21", "2", "0"]
    assert [each.number for each in laravel_forms("lv")] == ["0", "21", "2"]


@pytest.mark.parametrize(
    ("syntax", "to", "source", "expected"),
    [
        ("flutter", "fr", "{n, plural, =1 {One file} other {{n} files}}", "=1 {{n} FILE}"),
        ("flutter", "ru", "{n, plural, =1 {One file} other {{n} files}}", "=1 {{n} FILES}"),
        ("flutter", "de", "{n, plural, =1 {One file} other {{n} files}}", "=1 {ONE FILE}"),
        ("icu", "fr", "{n, plural, one {Drop a file} other {Drop # files}}", "one {DROP # FILE}"),
        ("icu", "fr", "{n, plural, =0 {None} one {A file} other {# files}}", "one {A FILE}"),
        ("symfony", "fr", "One file|%count% files", "%count% FILE|"),
    ],
)
def test_a_form_that_serves_other_numbers_shows_the_count(syntax, to, source, expected):
    assert expected in shout(Segment(source, syntax=syntax), to).text.replace("%COUNT%", "%count%").replace(
        "%cOUNT%", "%count%"
    )


def test_so_does_a_form_of_a_file():
    source = json.dumps({"a_one": "Delete this file", "a_other": "Delete {{count}} files"})
    assert json.loads(translated(source, "json", "fr"))["a_one"] == "DELETE {{count}} FILE"
    assert json.loads(translated(source, "json", "de"))["a_one"] == "DELETE THIS FILE"


@pytest.mark.parametrize(
    ("syntax", "source", "target", "is_sound"),
    [
        ("laravel", "Add :name", ":Nameを追加", True),
        ("laravel", "Add :name", "追加", False),
        ("laravel", "The :attribute is wrong", "Falsch", True),
        ("interface", "%arg votes", "%arg명", True),
        ("interface", "<%= tag %>", "<%=tag%>", True),
        ("vue", "@:general.off", "Aus", True),
        ("c", "About %s", "Tietoja %s:sta", True),
    ],
)
def test_what_people_may_do_with_variables(syntax, source, target, is_sound):
    assert (mismatch(syntax_named(syntax), source, target, "text") == "") == is_sound


@pytest.mark.parametrize(
    ("to", "target", "existing", "expected"),
    [
        ("sr-Latn", "{posix}.po", None, "sr@latin.po"),
        ("zh-Hans", "{posix}.po", None, "zh_CN.po"),
        ("zh-Hans", "{posix}.po", "zh_Hans.po", "zh_Hans.po"),
        ("de", "{lang}.po", "de_DE.po", "de_DE.po"),
        ("he", "{android}.po", "he.po", "he.po"),
        ("id", "{android}.po", None, "in.po"),
    ],
)
def test_the_names_of_locales(to, target, existing, expected):
    lay_out({"app.pot": 'msgid "text"\nmsgstr ""\n'} | ({existing: ""} if existing else {}))
    configure("app.pot", target, targets=f'["{to}"]')
    assert sync() == 0 and [path.name for path in Path().glob("*.po")] == [expected]


def test_a_console_that_lacks_a_letter(monkeypatch):
    write("en.json", 设置="settings")
    configure()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True))
    assert sync("--check") == 1 and b"\\u8bbe" in sys.stdout.buffer.getvalue()


def test_names_that_are_one_file_elsewhere(capsys):
    lay_out({"en/Menu.json": '{"a": "text"}', "en/menu.json": '{"a": "text"}'})
    configure("en/*.json", "{lang}/*.json")
    assert sync() == 1 and "where case is ignored" in capsys.readouterr().err


def test_an_earlier_name_of_a_target_is_no_orphan():
    """Where case is ignored, both names open the file. A hard link does the same."""
    lay_out({"en/Menu.json": '{"a": "text"}', "de/Menu.json": '{"a": "mine"}'})
    configure("en/*.json", "{lang}/*.json")
    assert sync() == 0
    Path("en/Menu.json").rename("en/menu.json")
    os.link("de/Menu.json", "de/menu.json")
    assert sync("--prune") == 0 and read("de/Menu.json") == {"a": "mine"}
