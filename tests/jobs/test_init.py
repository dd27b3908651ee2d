"""init, on invented projects of real shapes."""

import json
import tomllib
from pathlib import Path

import pytest

from phrasewright.cli.main import main
from syncing import lay_out, read, sync

pytestmark = pytest.mark.usefixtures("sent")

JSON = '{"a": "some text"}'
XML = '<resources><string name="a">some text</string></resources>'
PHP = "<?php return ['a' => 'some text'];"
PO = 'msgid ""\nmsgstr "Language: de\\n"\n\n# mine\n#, fuzzy, c-format\nmsgid "a"\nmsgstr "mine"\n'
PO += '\nmsgid "b"\nmsgstr ""\n'


def init(files, *arguments):
    lay_out(files)
    assert main(["init", *arguments]) == 0
    return tomllib.loads(Path("phrasewright.toml").read_text())


@pytest.mark.parametrize(
    ("files", "source", "target"),
    [
        (
            {"messages.pot": "", "app/tr/de/LC_MESSAGES/messages.po": PO},
            "messages.pot",
            "app/tr/{posix}/LC_MESSAGES/messages.po",
        ),
        ({"lang/en/a.php": PHP, "lang/en/b.php": PHP, "lang/de/a.php": PHP}, "lang/en/*.php", "lang/{posix}/*.php"),
        ({f"m/{name}/locales/en.json": JSON for name in "abc"}, "m/**/locales/en.json", "m/**/locales/{lang}.json"),
        (
            {"i18n/en-US.ts": f"export default {JSON}", "i18n/de-DE.ts": "export default {}"},
            "i18n/en-US.ts",
            "i18n/{lang}.ts",
        ),
        ({"Texts.json": JSON, "Texts.de.json": JSON}, "Texts.json", "Texts.{lang}.json"),
        (
            {"docusaurus.config.js": "", "docs/a.md": "text", "docs/b/c.md": "text"},
            "docs/**/*.md",
            "i18n/{lang}/docusaurus-plugin-content-docs/current/{path}",
        ),
    ],
)
def test_layouts(files, source, target):
    assert init(files)["files"] == [{"source": source, "target": target}]
    assert sync() == sync("--check") == 0


def test_what_is_skipped_is_named(capsys):
    others = ["vendor/x/en.json", "tests/locales/en.json", "dist/locales/en.json", "ignored/en.json"]
    unreadable = {"lang/en.rc": "", "lang/de.ini": "", "web/en.json": "{", "web/de.json": JSON}
    config = init(dict.fromkeys(["locales/en.json", *others], JSON) | unreadable | {".gitignore": "/ignored\n"})
    assert [each["source"] for each in config["files"]] == ["locales/en.json"]
    said = capsys.readouterr().out
    for words in ("vendored code", "tests", "build output", "lang/en.rc", "cannot be read: line 1"):
        assert words in said


def test_one_pattern_serves_many_modules():
    files = {f"{module}/src/main/res/values{to}/strings.xml": XML for module in "abcd" for to in ("", "-iw")}
    files |= {"a/src/test/res/values/strings.xml": XML, "a/src/main/res/values/constants.xml": XML}
    assert init(files, "--to", "de")["files"] == [
        {
            "source": "**/res/values/strings.xml",
            "target": "**/res/values-{android}/strings.xml",
            "exclude": ["a/src/test/res/values/strings.xml"],
        }
    ]
    assert "not translated: he." in Path("phrasewright.toml").read_text()
    assert sync() == 0 and len(list(Path().rglob("values-de/*"))) == 4


def test_languages_are_named_as_the_project_names_them():
    files = {f"locales/{name}.json": JSON for name in ("en", "de-DE", "de_formal", "de_moo", "ja-JP")}
    assert init(files)["targets"] == ["de-DE", "de_formal"]
    assert sync("--to", "de", "--check") == 0


def test_django_needs_no_english_file():
    init({"locale/de/LC_MESSAGES/django.po": PO}, "--to", "de,fr")
    assert sync() == sync("--check") == 0
    german, french = (Path(f"locale/{to}/LC_MESSAGES/django.po").read_text() for to in ("de", "fr"))
    assert '# mine\n#, fuzzy, c-format\nmsgid "a"\nmsgstr "mine"' in german and 'msgstr "B"' in german
    assert 'msgstr "A"' in french and "mine" not in french and "Language: fr" in french


def test_nor_does_laravel():
    init(
        {"lang/de.json": '{"Open it": "mine"}', "lang/es.json": json.dumps({"Close it": "mine", "auth.failed": "mine"})}
    )
    assert sync() == 0 and read("lang/de.json") == {"Open it": "mine", "Close it": "CLOSE IT"}


def test_a_string_catalogue_names_its_languages():
    entry = {"localizations": {"fr": {"stringUnit": {"state": "translated", "value": "mine"}}}}
    assert init({"L.xcstrings": json.dumps({"sourceLanguage": "en", "strings": {"a": entry}})})["targets"] == ["fr"]
