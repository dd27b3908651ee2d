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
        ("see \\(a + b\\) here\n", "SEE \\(a + b\\) HERE\n"),
        ("---\nslug: my page\nsidebar:\n  label: go\n---\n", "---\nslug: my page\nsidebar:\n  label: GO\n---\n"),
        ("see [help]\n\n[help]: https://a.example\n", "SEE [HELP][help]\n\n[help]: https://a.example\n"),
    ],
)
def test_syntax_stays_and_the_readers_text_is_translated(page, expected):
    assert translated(page) == expected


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
