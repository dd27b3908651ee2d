"""The languages that are not targets, mechanical changes, `add` and `status`."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from phrasewright import ModelError
from phrasewright.cli.connection import Connection
from phrasewright.cli.main import main
from servers import needs
from syncing import aside, authors, configure, lay_out, read, snapshot, sync, write

pytestmark = pytest.mark.usefixtures("sent")

POT = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "gardens"\nmsgstr ""\n'


def test_other_languages_follow_and_gain_nothing(capsys):
    configure()
    write("en.json", old="water the plants", gone="bye", copy="this is left in English.", n="{n} left", new="more")
    Path("es.json").write_text('{"old": "mine", "gone": "mine 2", "copy": "this is left in English.", "n": "mine {m}"}')
    Path("ja.json").write_text('{"old": "mine", "old": "mine twice"}')
    Path("ko.json").write_text("{broken")
    before = snapshot()
    assert sync() == 0 and snapshot().items() >= before.items()
    assert sync("--check") == 0 and "es, warning: 1 broken" in capsys.readouterr().out
    write("en.json", key="water the plants", other="this is left in English.", n="{n} left", new="more")
    assert sync("--check", "--to", "es") == 1 and sync() == 0
    assert read("es.json") == {"key": "mine", "other": "this is left in English.", "n": "mine {m}"}
    assert "mine 2" in aside() and read("ja.json") == {"key": "mine twice"}


@pytest.mark.parametrize(("setting", "followed"), [("false", []), ('["es"]', ["es"])])
def test_upkeep_can_be_narrowed(setting, followed):
    configure(top=f"upkeep = {setting}")
    for key in ("old", "new"):
        write("en.json", **{key: "text"})
        for language in ("es", "ja") if key == "old" else ():
            write(f"{language}.json", old="mine")
        sync()
    assert [language for language in ("es", "ja") if "new" in read(f"{language}.json")] == followed


def test_a_target_with_no_model_is_kept_up(monkeypatch, capsys):
    def unreachable(*arguments):
        raise ModelError("there is no network")

    monkeypatch.setattr(Connection, "route", unreachable)
    configure()
    write("en.json", old="text")
    write("de.json", old="mine")
    sync()
    write("en.json", new="text", more="other text")
    assert sync() == 1 and read() == {"new": "mine"} and "no network" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("before", "after", "text", "expected"),
    [
        ("{{a}} likes {{b}}", "{{x}} likes {{a}}", "{{b}} mine {{a}}", "{{a}} mine {{x}}"),
        ("%s of %s", "%1$s of %2$s", "%s mine %s", "%1$s mine %2$s"),
        (
            '<a href="/a">help</a>',
            '<a href="/b" rel="x">help</a>',
            '<a href="/a">mine</a>',
            '<a href="/b" rel="x">mine</a>',
        ),
        ("see https://a.org/1 now", "see https://a.org/2 now", "mine https://a.org/1", "mine https://a.org/2"),
        (
            "{n, plural, other {# days}}",
            "{count, plural, other {# days}}",
            "{n, plural, other {# mine}}",
            "{count, plural, other {# mine}}",
        ),
        ("Logout", "Log out", "mine", "mine"),
    ],
)
def test_a_mechanical_change_is_made_in_a_persons_text(before, after, text, expected):
    configure()
    write("en.json", a=before)
    write("de.json", a=text)
    sync()
    write("en.json", a=after)
    assert sync() == 0 and read() == {"a": expected} and authors() == {"a": "person"} and sync("--check") == 0


def test_other_words_are_no_mechanical_change(capsys):
    configure()
    write("en.json", a="hello {{name}}", b="open the door")
    write("de.json", a="mine {{name}}", b="mine")
    sync()
    write("en.json", a="you have {{count}} items", b="open the gate")
    sync()
    assert aside() == ["mine {{name}}"] and "sync --to de --approve b" in capsys.readouterr().out


ANDROID = (
    {"res/values/strings.xml": '<resources><string name="a">text</string></resources>'},
    "res/values/strings.xml",
    "res/values-{android}/strings.xml",
)
RESX = {"P/R.resx": '<root><data name="a"><value>text</value></data></root>'}, "P/R.resx", "P/R.{lang}.resx"
HUGO = {"i18n/en.yaml": "a: text\n"}, "i18n/en.yaml", "i18n/{lang}.yaml"


@pytest.mark.parametrize(
    ("project", "name", "text", "expected"),
    [
        (
            ANDROID,
            "build.gradle.kts",
            'localeFilters += listOf("en", "de", "ru")',
            'listOf("en", "de", "pt-rBR", "ru")',
        ),
        (ANDROID, "build.gradle", "resConfigs 'en',\r\n  'de'\r\nother 'x'", "'de',\r\n  'pt-rBR'\r\nother"),
        (
            ANDROID,
            "src/main/res/xml/locales_config.xml",
            '<locale-config>\n  <locale android:name="de"/>\n  <!-- <locale android:name="pt-BR"/> -->',
            '"de"/>\n    <locale android:name="pt-BR"/>',
        ),
        (
            ({"en.lproj/a.strings": '"a" = "text";'}, "en.lproj/a.strings", "{lang}.lproj/a.strings"),
            "A.xcodeproj/project.pbxproj",
            "knownRegions = (\n\ten,\n\tBase,\n\tde,\n);",
            '\tde,\n\t"pt-BR",\n);',
        ),
        (
            RESX,
            "A.csproj",
            '<EmbeddedResource Include="P\\R.de.resx" />',
            '<EmbeddedResource Include="P\\R.pt-BR.resx" />',
        ),
        (
            RESX,
            "A.csproj",
            '<EmbeddedResource Include="P\\R.de.resx"><LogicalName>A.de.resources</LogicalName></EmbeddedResource>',
            "<LogicalName>A.pt-BR.resources<",
        ),
        (RESX, "A.csproj", "<SatelliteResourceLanguages>de;ru</SatelliteResourceLanguages>", ">de;pt-BR;ru<"),
        (
            ({"i18n/en/code.json": '{"a": "text"}'}, "i18n/en/code.json", "i18n/{lang}/code.json"),
            "docusaurus.config.js",
            "i18n: { locales: ['en', 'de'] }",
            "['en', 'de', 'pt-BR']",
        ),
        (
            HUGO,
            "hugo.toml",
            "[languages.en]\nweight = 1\n[languages.en.params]\na = 1\n\n[params]\nb = 2\n",
            "[languages.pt-BR]",
        ),
        (HUGO, "hugo.yaml", "languages:\n  en:\n    weight: 1\n\nparams:\n  de: 2\n", "  pt-BR:\n    label"),
    ],
)
def test_add_registers_a_language(project, name, text, expected, capsys):
    files, source, target = project
    lay_out(files | {name: ""})
    Path(name).write_bytes(text.encode())
    configure(source, target, top="# a comment", targets='["pt-BR"]')
    sync()
    assert sync("--check") == 0 and "1 unlisted" in capsys.readouterr().out
    configure(source, target, top="# a comment", targets="[]")
    assert main(["add", "PT_br"]) == 0
    written = Path(name).read_bytes().decode()
    assert expected in written
    assert '["pt-BR"]\n# a comment' in Path("phrasewright.toml").read_text()
    assert main(["add", "pt-BR"]) == 0 and Path(name).read_bytes().decode() == written
    assert sync("--check") == 0 and "unlisted" not in capsys.readouterr().out
    if name.startswith("hugo"):
        settings = (tomllib.loads if name.endswith("toml") else yaml.safe_load)(written)
        assert settings["languages"]["pt-BR"]["weight"] == 2 and len(settings["params"]) == 1


def test_add_names_a_list_in_code(capsys):
    configure(targets="[]")
    for language in ("en", "de", "es", "ja"):
        write(f"{language}.json", a="text")
    Path("i18n.ts").write_text("// languages\nexport const all = ['de', 'es', 'ja'];\n")
    assert main(["add", "fr"]) == 0 and "i18n.ts:2" in capsys.readouterr().out


@needs("msgfmt")
def test_what_will_ship_is_what_msgfmt_counts(capsys):
    def counted():
        return subprocess.run(["msgfmt", "--statistics", "-o", "de.mo", "de.po"], capture_output=True, text=True).stderr

    configure("app.pot", "{lang}.po")
    Path("app.pot").write_text(POT)
    sync()
    assert "will show 0 of 1" in capsys.readouterr().out and counted().startswith("0 translated")
    configure("app.pot", "{lang}.po", targets="[]")
    sync("--approve", "*")
    assert counted().startswith("0 translated")
    assert sync("--to", "de", "--approve", "*") == 0 and counted().startswith("1 translated")


def test_status(capsys):
    configure()
    write("en.json", a="one", b="two", c="{n} three", d="four")
    write("es.json", a="mine", b="mine b", c="mine {m}")
    sync()
    write("en.json", a="one", b="two more", c="{n} three", d="four")
    capsys.readouterr()
    assert main(["status", "--json"]) == 0
    rows = [list(json.loads(line).values()) for line in capsys.readouterr().out.splitlines()]
    assert rows == [["de", True, 0, 3, 1, 0, 0], ["es", False, 1, 0, 1, 1, 1]]
    assert main(["status"]) == 0 and "#####~~~~~.....!!!!!" in capsys.readouterr().out


def test_flutter_gets_the_file_that_it_needs_beside_a_regions():
    configure("app_en.arb", "app_{posix}.arb", targets='["pt-BR"]')
    for strings in ({"a": "one"}, {"a": "one", "b": "two"}):
        write("app_en.arb", **strings)
        assert sync() == 0
    assert read("app_pt.arb") == {"@@locale": "pt"} and read("app_pt_BR.arb") == {"a": "ONE", "b": "TWO"}


def test_init_knows_these_layouts(capsys):
    files = {"artisan": "", "lang/en.json": '{"a": "text"}', "translations/messages.en.yaml": "a: text"}
    lay_out(files | {"locales/en.yml": "a: text", "locales/uk-UK.yml": "a: mine"})
    assert main(["init"]) == 0 and 'names = { uk = "uk-UK" }' in capsys.readouterr().out
    settings = Path("phrasewright.toml").read_text()
    assert "lang/{posix}.json" in settings and "messages.{posix}.yaml" in settings


@pytest.mark.parametrize(
    ("suffix", "source", "target", "expected"),
    [
        (
            "ini",
            'top = one\n\n[a]\n; note\nx = `"two" `\ny = three # 3\n\n[b]\nz = four\n',
            "[a]\r\ny=mine\r\n",
            'top=ONE\r\n[a]\r\n; note\r\nx=`"TWO" `\r\ny=mine\r\n\r\n[b]\r\nz=FOUR\r\n',
        ),
        (
            "xaml",
            '{0}\n  <s:String x:Key="a">one &amp; two</s:String>\n  <s:String x:Key="b">three</s:String>\n{1}',
            '{0}\n  <s:String x:Key="b">mine</s:String>\n{1}',
            '{0}\n  <s:String x:Key="a">ONE &amp; TWO</s:String>\n  <s:String x:Key="b">mine</s:String>\n{1}',
        ),
    ],
)
def test_ini_and_xaml(suffix, source, target, expected):
    ends = (
        '<ResourceDictionary xmlns:x="http://schemas.microsoft.com/winfx/2006/xaml" xmlns:s="s">',
        "</ResourceDictionary>",
    )
    configure(f"en.{suffix}", f"{{lang}}.{suffix}")
    Path(f"en.{suffix}").write_bytes(source.format(*ends).encode())
    Path(f"de.{suffix}").write_bytes(target.format(*ends).encode())
    assert sync() == 0 and Path(f"de.{suffix}").read_bytes().decode() == expected.format(*ends)


def test_a_new_language_needs_no_column_in_the_glossary(sent):
    configure(top='glossary = "terms.csv"')
    Path("terms.csv").write_text("en,de\nboard,Tafel\n")
    write("en.json", a="open it")
    assert main(["add", "fr"]) == sync() == main(["status"]) == 0 and read("fr.json") == {"a": "OPEN IT"}


def test_a_setting_at_the_end_of_the_file_is_told_where_it_belongs(sent, capsys):
    configure(rule="upkeep = false")
    assert sync() == 1 and "move its line above the first [[files]]" in capsys.readouterr().err


def test_a_key_that_holds_its_text_by_chance_takes_no_other_strings_translation(sent):
    configure(targets="[]")
    write("en.json", more="Episodes »", other="stays")
    write("de.json", more="mine »", other="mine")
    sync()
    write("en.json", timer_episodes_label="episodes", other="stays")
    assert sync() == 0 and read() == {"other": "mine"} and aside() == ["mine »"]


def test_a_new_entry_is_indented_as_most_are(sent):
    configure("en.xml", "{lang}.xml")
    entry = '<string name="{0}">{1}</string>\n'.format
    Path("en.xml").write_text(f"<resources>\n{''.join('    ' + entry(key, 'go') for key in 'abcd')}</resources>\n")
    theirs = f"<resources>\n  {entry('a', 'mine')}    {entry('b', 'mine')}    {entry('c', 'mine')}</resources>\n"
    Path("de.xml").write_text(theirs)
    assert sync() == 0 and '\n    <string name="d">' in Path("de.xml").read_text()


@pytest.mark.parametrize(
    ("before", "mine", "after", "expected"),
    [
        ("hello {{name}}", "{{name}} mine", "hello {{user}}", "{{user}} mine"),
        ("move %s to %s", "mine %s and %s", "move %[1]s to %[2]s", "mine %[1]s and %[2]s"),
    ],
)
def test_a_text_follows_when_its_key_and_its_variable_change_at_once(before, mine, after, expected):
    configure()
    write("en.json", old=before, other="stays")
    write("ru.json", old=mine, other="mine too")
    assert sync() == 0
    write("en.json", new=after, other="stays")
    assert sync() == sync("--check") == 0
    assert read("ru.json")["new"] == expected


def test_a_fluent_plural_follows_its_renamed_variable(sent):
    configure("en.ftl", "{lang}.ftl")
    message = "files = {{ ${0} ->\n    [one] {{ ${0} }} {1}\n   *[other] {{ ${0} }} {1}s\n  }}\n".format
    lay_out({"en.ftl": message("n", "file"), "de.ftl": message("n", "mine")})
    assert sync() == 0
    Path("en.ftl").write_text(message("count", "file"))
    assert sync() == 0 and Path("de.ftl").read_text() == message("count", "mine")


def test_a_new_entry_goes_under_its_heading(sent):
    configure("en.ftl", "{lang}.ftl")
    sections = "## Menu\n\na = {0}\n\n## Errors\n\n{1}c = {0}\n".format
    lay_out({"en.ftl": sections("go", "b = stop\n"), "de.ftl": sections("mine", "")})
    assert sync() == 0 and Path("de.ftl").read_text() == sections("mine", "b = STOP\n")


def test_a_code_that_no_language_has_is_not_added(capsys):
    configure()
    write("en.json", a="one")
    assert main(["add", "xx"]) == 1 and "no language has the code 'xx'" in capsys.readouterr().err
