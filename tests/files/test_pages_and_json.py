import pytest

from phrasewright import InputError, Translation
from phrasewright.files.streams.jsonl import parse_segment
from shouting import shout, translated

PAGE = """<!DOCTYPE html>
<html><head><title>my page</title><meta name=description content='a "b"'><meta name="robots" content="all">
<style>p > a { color: red }</style><script>if (a<b) say("<p>hi")</script>
<body><nav><a href="/">home</a> <a href="/b" title=more>about</a></nav>
<p>one <img alt="a cat" src="cat.png"> <i lang="fr">deux</i> &amp; three<p translate="no" title="keep">keep
<div class="notranslate"><p>keep <b translate="yes">this</b></div>
<pre>x = y</pre><ul><li>a<li>b</ul><input type="submit" value="go"><input value="keep"><!-- keep -->
"""
EXPECTED = """<!DOCTYPE html>
<html lang="de"><head><title>MY PAGE</title><meta name=description content="A &quot;B&quot;"><meta name="robots" content="all">
<style>p > a { color: red }</style><script>if (a<b) say("<p>hi")</script>
<body><nav><a href="/">HOME</a> <a href="/b" title="MORE">ABOUT</a></nav>
<p>ONE <img alt="A CAT" src="cat.png"> <i lang="fr">deux</i> &amp; THREE<p translate="no" title="keep">keep
<div class="notranslate"><p>keep <b translate="yes">THIS</b></div>
<pre>x = y</pre><ul><li>A<li>B</ul><input type="submit" value="GO"><input value="keep"><!-- keep -->
"""  # noqa: E501


def test_a_page_keeps_all_but_its_text():
    sent = []
    assert translated(PAGE, "html", translate=lambda segment: sent.append(segment.text) or shout(segment)) == EXPECTED
    assert "home" in sent and "about" in sent


def test_a_translation_cannot_leave_its_attribute():
    output = translated("<img alt=a>", "html", translate=lambda _: Translation("\"><b x='", 0, (), ()))
    assert output == '<img alt="&quot;&gt;&lt;b x=&#x27;">'


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            '{"a" : {"b":["c", 1, null,"d\\n\\"e\\""]},\r\n"f": ""}',
            '{"a" : {"b":["C", 1, null,"D\\n\\"E\\""]},\r\n"f": ""}',
        ),
        ('\ufeff{"a": "é"}', '\ufeff{"a": "É"}'),
        ('{"a": "\\u00e9"}', '{"a": "\\u00c9"}'),
        ('{"@@locale": "en", "a": "b", "@a": {"type": "c"}}', '{"@@locale": "de", "a": "B", "@a": {"type": "c"}}'),
        ('{"a": {"message": "b", "description": "c"}}', '{"a": {"message": "B", "description": "c"}}'),
        (
            '{"z": "y", "a": {"message": "b", "description": "c"}}',
            '{"z": "Y", "a": {"message": "B", "description": "C"}}',
        ),
    ],
)
def test_json_values_are_translated_in_place(source, expected):
    assert translated(source, "json") == expected


def test_broken_json_names_its_line():
    with pytest.raises(InputError, match="line 2: broken JSON"):
        translated('{"a": "b",\n}', "json")


def test_a_null_limit_is_no_limit():
    assert parse_segment('{"text": "a", "max_length": null}', "text").max_length == 0
