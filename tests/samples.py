"""Small files of every format: written out, and built from keys and texts."""

import io
import json
from xml.sax.saxutils import escape

import docx

SAMPLES = {
    "strings.xml": r"""<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- On a button [CHAR LIMIT=9] -->
    <string name="a">don\'t say \"%1$s\" to <xliff:g id="who">the boss</xliff:g>\n</string>
    <string name="b" translatable="false">fixed</string>
    <string name="c"><![CDATA[a <a href=\"x\">link</a>]]></string>
    <string-array name="d">
        <item>@string/a</item>
        <item>" spaced "</item>
    </string-array>
    <plurals name="e">
        <item quantity="one">%d cat</item>
        <item quantity="other">%d cats</item>
    </plurals>
</resources>
""",
    "a.strings": '/* a note */\n"key one" = "say \\"hi\\" to %@";\nbare = "two\\nlines"; // why\n',
    "a.stringsdict": """<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
    <key>cats</key>
    <dict>
        <key>NSStringLocalizedFormatKey</key>
        <string>see %#@n@</string>
        <key>n</key>
        <dict>
            <key>NSStringFormatSpecTypeKey</key>
            <string>NSStringPluralRuleType</string>
            <key>one</key>
            <string>%d cat</string>
            <key>other</key>
            <string>%d cats</string>
        </dict>
    </dict>
</dict>
</plist>
""",
    "a.xcstrings": """{
  "sourceLanguage" : "en",
  "strings" : {
    "cats" : {
      "localizations" : {
        "en" : {
          "variations" : {
            "plural" : {
              "one" : { "stringUnit" : { "state" : "translated", "value" : "%lld cat" } },
              "other" : { "stringUnit" : { "state" : "translated", "value" : "%lld cats" } }
            }
          }
        }
      }
    },
    "open" : {}
  }
}
""",
    "en.yml": """en:
  # a note
  base: &base
    no: plain words  # why
    single: 'it''s here'
  more:
    <<: *base
    flow: [first day, second day]
    folded: >
      wrapped
      line
    literal: |-
      one line
      two %{name}
    order: :day
    cats:
      one: "%{count} cat"
      other: "%{count} cats"
""",
    "en.toml": '''title = 'a title'  # why
list = ["first day", "second day"]

[cats]
description = "not for users"
one = "{{.Count}} cat"
other = "{{.Count}} cats"

[help]
text = """
one line
two"""
''',
    "messages.properties": (
        "# a note\na\\ b = it''s {0} \\\n    here\nc:plain it's\nd={0,choice,0#no cats|1#a cat|1<{0} cats}\n"
    ),
    "a.resx": """<?xml version="1.0" encoding="utf-8"?>
<root>
  <data name="a" xml:space="preserve"><value>use Acme &amp; {0}</value><comment>{Locked="Acme"}</comment></data>
  <data name="&gt;&gt;a.Name"><value>fixed</value></data>
</root>
""",
    "a.ts": """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1">
<context>
    <name>Main</name>
    <message>
        <source>&amp;open %1</source>
        <translation type="unfinished"></translation>
    </message>
    <message numerus="yes">
        <source>%n cat(s)</source>
        <translation type="unfinished"><numerusform></numerusform></translation>
    </message>
</context>
</TS>
""",
    "a.ftl": """-brand = Acme
# a note
a = see { -brand }
    .accesskey = S
    .title = a <b>title</b>
cats =
    you have { $n ->
        [one] a cat
       *[other] { $n } cats
    } here
""",
    "a.md": """---
title: a title
slug: fixed
---

# the top

see [the top](#the-top), `fixed` and **bold
words**.

> - [ ] quoted
>   item

| left | right \\| still |
|---|---|
| cell | 12 |

:::tip a tip
<p align="center">some html</p>

:::

```
fixed
```
""",
    "a.mdx": """import A from './a';

export const B = () => (
  <b>fixed</b>
);

<A on={() => 1}>
  inner text
</A>

say <A on={() => 2}>this</A> to {user.name}.
""",
    "a.srt": (
        "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}a wrapped\nline & more\n\n2\n00:00:03,000 --> "
        "00:00:04,000\n- who\n- <i>me</i>\n"
    ),
    "a.vtt": "WEBVTT\n\nNOTE fixed\n\n00:01.000 --> 00:02.000 line:0\n<v Ann>hi &amp; <00:01.500>bye\n",
    "en.json": (
        '{\n    "a": "see {{name}}",\n    "icon": "arrow-left",\n    "cat_one": "{{count}} cat",\n    '
        '"cat_other": "{{count}} cats"\n}\n'
    ),
    "a.po": (
        'msgid ""\nmsgstr "Language: de\\n"\n\n#, c-format\nmsgid "%d cat"\nmsgid_plural "%d cats"\nmsgstr[0] '
        '""\nmsgstr[1] ""\n'
    ),
    "a.html": "<html><body>\n<p title=tip>some <b>text</b></p>\n</body></html>\n",
    "a.xlf": (
        '<xliff version="1.2"><file><body>\n<trans-unit id="a"><source>a <g '
        'id="1">b</g></source></trans-unit>\n</body></file></xliff>'
    ),
}


def word_document(fill):
    document, data = docx.Document(), io.BytesIO()
    fill(document)
    document.save(data)
    return data.getvalue()


def _lines(template, strings, quote=str):
    return "".join(template.format(key=key, text=quote(text)) for key, text in strings.items())


def _nested(strings):
    groups = {}
    for key, text in strings.items():
        groups.setdefault(key[0], {})[key] = text
    return groups


_XLIFF_UNIT = '  <trans-unit id="{key}">\n    <source>{text}</source>\n  </trans-unit>\n'
_QT_MESSAGE = (
    '  <message id="{key}">\n    <source>{text}</source>\n    <translation type="unfinished"/>\n  </message>\n'
)
BUILDERS = {
    ".json": lambda strings: json.dumps(_nested(strings), indent=2) + "\n",
    ".yml": lambda strings: (
        "en:\n"
        + "".join(f"  {name}:\n" + _lines("    {key}: {text}\n", group) for name, group in _nested(strings).items())
    ),
    ".toml": lambda strings: "\n".join(
        f"[{name}]\n" + _lines('{key} = "{text}"\n', group) for name, group in _nested(strings).items()
    ),
    ".xml": lambda strings: (
        "<resources>\n" + _lines('    <string name="{key}">{text}</string>\n', strings, escape) + "</resources>\n"
    ),
    ".strings": lambda strings: _lines('/* {key} */\n"{key}" = "{text}";\n\n', strings),
    ".stringsdict": lambda strings: (
        "<plist><dict>\n"
        + _lines(
            "  <key>{key}</key><dict><key>NSStringLocalizedFormatKey</key><string>{text}</string></dict>\n", strings
        )
        + "</dict></plist>\n"
    ),
    ".properties": lambda strings: _lines("{key}={text}\n", strings),
    ".ini": lambda strings: "\n".join(
        f"[{name}]\n" + _lines("{key} = {text}\n", group) for name, group in _nested(strings).items()
    ),
    ".xaml": lambda strings: (
        '<ResourceDictionary xmlns:x="http://schemas.microsoft.com/winfx/2006/xaml" xmlns:s="clr-namespace:System">\n'
        + _lines('  <s:String x:Key="{key}">{text}</s:String>\n', strings, escape)
        + "</ResourceDictionary>\n"
    ),
    ".resx": lambda strings: (
        "<root>\n" + _lines('  <data name="{key}"><value>{text}</value></data>\n', strings) + "</root>\n"
    ),
    ".ftl": lambda strings: _lines("{key} = {text}\n", strings),
    ".po": lambda strings: _lines('msgctxt "{key}"\nmsgid "{text}"\nmsgstr ""\n\n', strings),
    ".xlf": lambda strings: (
        '<xliff version="1.2"><file source-language="en"><body>\n'
        + _lines(_XLIFF_UNIT, strings)
        + "</body></file></xliff>\n"
    ),
    ".xliff": lambda strings: (
        '<xliff version="2.0" srcLang="en"><file id="f">\n'
        + _lines('  <unit id="{key}"><segment><source>{text}</source></segment></unit>\n', strings)
        + "</file></xliff>\n"
    ),
    ".ts": lambda strings: "<TS><context><name>c</name>\n" + _lines(_QT_MESSAGE, strings) + "</context></TS>\n",
    ".md": lambda strings: _lines("{text}\n\n", strings),
    ".mdx": lambda strings: "import A from './a';\n\n" + _lines("{text}\n\n", strings),
    ".txt": lambda strings: _lines("{text}\n", strings),
    ".vtt": lambda strings: "WEBVTT\n\n" + _lines("00:01.000 --> 00:02.000\n{text}\n\n", strings),
    ".html": lambda strings: _lines("<p>{text}</p>\n", strings),
    ".srt": lambda strings: _lines("1\n00:00:01,000 --> 00:00:02,000\n{text}\n\n", strings),
}
