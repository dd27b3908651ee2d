import pytest
from test_xliff import one

from phrasewright import InputError
from phrasewright.files.memories.translated import read_memories
from shouting import translated

TMX = """<tmx version="1.4"><body><tu>
<tuv xml:lang="EN-US"><seg>a <bpt i="1">&lt;b></bpt>b<ept i="1">&lt;/b></ept> <ph x="2">%s</ph></seg></tuv>
<tuv xml:lang="de-DE"><seg><ph x="2">%s</ph> <bpt i="1">&lt;b></bpt>be<ept i="1">&lt;/b></ept> &amp; ah</seg></tuv>
</tu>
<tu><tuv xml:lang="en"><seg>x &amp; y</seg></tuv><tuv xml:lang="de"><seg>ix &lt; yps</seg></tuv></tu></body></tmx>"""
PO = """msgid ""
msgstr "Language: de\\n"
msgctxt "verb"
msgid "open"
msgstr "öffnen"
msgctxt "state"
msgid "open"
msgstr "offen"
#, fuzzy
msgid "draft"
msgstr "Entwurf"
#, fuzzy
#| msgid "guest"
msgid "guess"
msgstr "Gast"
"""


def memory(tmp_path, files):
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    return read_memories([tmp_path / name for name in files], "en", ["de"])["de"]


def test_a_tmx_file_serves_other_codes_and_other_formats(tmp_path):
    known = memory(tmp_path, {"a.tmx": TMX})
    output = translated(
        one('<trans-unit id="1"><source>a <g id="7">b</g> <x id="8"/></source></trans-unit>'), "xliff", memory=known
    )
    assert '"exact-match"><x id="8"/> <g id="7">be</g> &amp; ah</target>' in output
    assert translated('["x & y ", "x & z"]', "json", memory=known) == '["ix < yps ", "X & Z"]'


def test_context_and_review_state_carry_over(tmp_path):
    entries = ['msgctxt "state"\nmsgid "open"', 'msgid "draft"', 'msgid "guess"']
    output = translated(
        "".join(f'{entry}\nmsgstr ""\n' for entry in entries), "po", memory=memory(tmp_path, {"de.po": PO})
    )
    assert output.endswith(
        f'\n\n{entries[0]}\nmsgstr "offen"\n#, fuzzy\n{entries[1]}\nmsgstr "Entwurf"\n'
        f'#, fuzzy\n{entries[2]}\nmsgstr "GUESS"\n'
    )


def test_an_earlier_pair_of_json_files(tmp_path):
    known = memory(
        tmp_path, {"en.json": '{"a": "yes", "b": {"c": "no"}}', "de.json": '{"b": {"c": "nein"}, "a": "ja"}'}
    )
    assert translated('{"a": "yes!", "moved": "no"}', "json", memory=known) == '{"a": "YES!", "moved": "nein"}'


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"fr.po": PO.replace(": de", ": fr")}, "fr.po has no translations from en to de"),
        ({"de.json": "{}"}, "needs its translation right after it"),
        ({"a.tmx": '<!DOCTYPE t [<!ENTITY a "b">]><tmx/>'}, "entity declarations are refused"),
        ({"a.csv": ""}, "expected a TMX file, a localization file or a folder"),
    ],
)
def test_a_memory_that_cannot_be_used(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        memory(tmp_path, files)
