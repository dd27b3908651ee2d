"""Documentation sites: finding their pages, keeping their syntax, and building the result."""

import json
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from lxml import html

from phrasewright.cli.main import main
from servers import needs
from syncing import configure, lay_out, sync

pytestmark = pytest.mark.usefixtures("sent")


@pytest.mark.parametrize(
    ("files", "translation"),
    [
        ({"hugo.toml": 'title = "x"\n', "content/a.md": "text\n", "content/a.ja.md": "mine\n"}, "content/a.de.md"),
        ({"hugo.toml": 'title = "x"\n', "content/en/a.md": "text\n"}, "content/de/a.md"),
        ({"mkdocs.yml": "site_name: x\n", "docs/a.md": "text\n"}, "docs/a.de.md"),
        ({"docs/.vitepress/config.ts": "export default 1\n", "docs/index.md": "text\n"}, "docs/de/index.md"),
        ({"astro.config.mjs": "starlight()\n", "src/content/docs/a.mdx": "text\n"}, "src/content/docs/de/a.mdx"),
        (
            {"docusaurus.config.js": "", "docs/b/a.md": "text\n"},
            "i18n/de/docusaurus-plugin-content-docs/current/b/a.md",
        ),
        ({"_config.yml": "title: x\n", "a.md": "---\nlayout: page\n---\ntext\n"}, "de/a.md"),
    ],
)
def test_each_generators_pages_are_found(files, translation):
    lay_out(files)
    assert main(["init", "--to", "de"]) == sync() == sync() == 0
    written = {path.as_posix() for path in Path().rglob("*.md*")} - files.keys()
    assert written == {translation} and "TEXT" in Path(translation).read_text()


def translated(page, name="a.md", top=""):
    lay_out({f"en/{name}": page})
    configure(f"en/{name}", "{lang}/{name}", top=top)
    assert sync() == sync("--check") == 0
    return Path("de", name).read_text()


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ('{{< card\n  link="a"\n  title="read on"\n>}}\n', '{{< card\n  link="a"\n  title="READ ON"\n>}}\n'),
        ("{{% note %}}\nbe calm\n{{% /note %}}\n", "{{% note %}}\nBE CALM\n{{% /note %}}\n"),
        ("{% if user %}\nbe calm\n{% endif %}\n", "{% if user %}\nBE CALM\n{% endif %}\n"),
        ("::: tip take care\nbe calm\n:::\n", "::: tip TAKE CARE\nBE CALM\n:::\n"),
        ("<<< @/a.js#part{1} [the file]\n\n[[toc]]\n\ngo\n", "<<< @/a.js#part{1} [the file]\n\n[[toc]]\n\nGO\n"),
        ('# go\n\n[it]({{% relref "a#go" %}})\n', '# <a id="go"></a>GO\n\n[IT]({{% relref "a#go" %}})\n'),
        ('go [on](/a){target="_self"} now^[a note]\n', 'GO [ON](/a){target="_self"} NOW^[A NOTE]\n'),
        ("[go](/a){ .md-button .big } or `x`{ .y }\n", "[GO](/a){ .md-button .big } OR `x`{ .y }\n"),
        ("be calm\n{: .warning }\n\n* a list\n{:toc}\n", "BE CALM\n{: .warning }\n\n* A LIST\n{:toc}\n"),
        ("cache\n:   a place\n\n*[API]: an interface\n", "CACHE\n:   A PLACE\n\n*[API]: an interface\n"),
        ("/// note | a title\nbe calm\n///\n", "/// note | A TITLE\nBE CALM\n///\n"),
        ("press ++ctrl+del++ to ==stop it==\n", "PRESS ++ctrl+del++ TO ==STOP IT==\n"),
        ("one  \ntwo\\\nthree\n", "ONE  \nTWO\\\nTHREE\n"),
        ('write {{</* card title="my title" */>}} here\n', 'WRITE {{</* card title="my title" */>}} HERE\n'),
        ('it is {{< badge title="quite new" >}} here\n', 'IT IS {{< badge title="QUITE NEW" >}} HERE\n'),
        (
            'it is <Badge text="quite new" /> [here](/a "a title")\n',
            'IT IS <Badge text="QUITE NEW" /> [HERE](/a "A TITLE")\n',
        ),
        ("<FileTree>\n\n- public/\n\n</FileTree>\n\ngo\n", "<FileTree>\n\n- public/\n\n</FileTree>\n\nGO\n"),
        ("see \\(a + b\\) here\n", "SEE \\(a + b\\) HERE\n"),
        ("---\nslug: my page\nsidebar:\n  label: go\n---\n", "---\nslug: my page\nsidebar:\n  label: GO\n---\n"),
        ("see [help]\n\n[help]: https://a.example\n", "SEE [HELP][help]\n\n[help]: https://a.example\n"),
    ],
)
def test_syntax_stays_and_the_readers_text_is_translated(page, expected):
    assert translated(page) == expected


def test_a_label_in_an_object_of_jsx_is_translated():
    page = "<Tabs values={[{label: 'the first', value: 'one'}]}>\n\ngo\n\n</Tabs>\n"
    assert translated(page, "a.mdx") == page.replace("the first", "THE FIRST").replace("go", "GO")


@pytest.mark.parametrize(
    ("settings", "page", "matter", "translation", "expected"),
    [
        ({"hugo.toml": ""}, "content/a.md", "url: /a/", "content/a.de.md", "url: /de/a/"),
        ({"hugo.toml": ""}, "content/a.md", "slug: a", "content/a.de.md", "slug: a"),
        ({"_config.yml": ""}, "a.md", "permalink: /a/", "de/a.md", "permalink: /de/a/"),
        (
            {"_config.yml": "plugins: [jekyll-polyglot]"},
            "a.md",
            "permalink: /a/\nlang: en",
            "de/a.md",
            "permalink: /a/\nlang: de",
        ),
        (
            {"astro.config.mjs": "starlight()"},
            "src/content/docs/a.md",
            "slug: b",
            "src/content/docs/de/a.md",
            "slug: de/b",
        ),
    ],
)
def test_a_translation_does_not_take_its_sources_address(settings, page, matter, translation, expected):
    lay_out(settings | {page: f"---\n{matter}\n---\ntext\n"})
    assert main(["init", "--to", "de"]) == sync() == sync("--check") == 0
    assert Path(translation).read_text() == f"---\n{expected}\n---\nTEXT\n"
    Path(page).write_text(f"---\n{matter}\n---\ntext\n\nmore\n")
    assert sync() == 0 and Path(translation).read_text() == f"---\n{expected}\n---\nTEXT\n\nMORE\n"


def test_hugo_gets_an_anchor_that_is_no_html(capsys):
    lay_out({"hugo.toml": 'title = "x"\n', "content/a.md": "# go on\n\n[it](#go-on)\n"})
    assert main(["init", "--to", "de"]) == main(["add", "de"]) == sync() == 0 and kinds(capsys) == []
    assert Path("content/a.de.md").read_text().startswith("# GO ON {#go-on}\n")


def kinds(capsys):
    capsys.readouterr()
    sync("--check", "--json")
    return [json.loads(line)["kind"] for line in capsys.readouterr().out.splitlines()]


def test_prose_under_an_unknown_name_is_reported_until_the_project_names_it(capsys):
    page = '{{< card blurb="this is for the reader" >}}\n'
    assert translated(page) == page and kinds(capsys) == ["copied-text"]
    assert "THIS IS FOR THE READER" in translated(page, top='text_names = ["blurb"]') and kinds(capsys) == []


def test_a_translation_that_lost_a_shortcode_is_reported(capsys):
    text = translated('be calm\n\n{{< figure src="a.png" >}}\n\nthe end\n')
    Path("de/a.md").write_text(text.replace('{{< figure src="a.png" >}}\n\n', ""))
    assert kinds(capsys) == ["skeleton"]


PAGE = """---
title: first steps
---

read the [guide]({{< relref "other" >}}) and **be calm**.

{{< note
  kind="warning"
  title="take care"
>}}
this is `code` within.
{{< /note >}}

```css
a { color: red }
```
"""


@needs("hugo")
def test_hugo_builds_the_translated_site():
    lay_out(
        {
            "hugo.toml": 'baseURL = "/"\ntitle = "x"\ndisableKinds = ["home", "taxonomy", "term", "rss", "sitemap"]\n',
            "layouts/single.html": "<html><body><h1>{{ .Title }}</h1>{{ .Content }}</body></html>",
            "layouts/_shortcodes/note.html": '<aside class="{{ .Get "kind" }}"><b>{{ .Get "title" }}</b>'
            "{{ .Inner | markdownify }}</aside>",
            "content/start.md": PAGE,
            "content/other.md": "---\ntitle: other\n---\n\nmore text\n",
        }
    )
    assert main(["init", "--to", "de"]) == main(["add", "de"]) == sync() == 0
    assert "de" in tomllib.loads(Path("hugo.toml").read_text())["languages"]
    subprocess.run(["hugo", "--panicOnWarning"], check=True, capture_output=True)
    english, german = (html.parse(f"public/{folder}start/index.html") for folder in ("", "de/"))
    assert [(each.tag, each.get("class")) for each in german.iter()] == [
        (each.tag, each.get("class")) for each in english.iter()
    ]
    assert german.xpath("//a/@href") == ["/de/other/"] and german.xpath("//b/text()") == ["TAKE CARE"]
    assert re.findall("[a-z]+", german.getroot().text_content()) == ["code", "a", "color", "red"]
