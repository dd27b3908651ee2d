"""PHP, JavaScript and JSON with comments. PHP, Node and tsc themselves say what the written files mean."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from phrasewright import InputError, Translation
from shouting import translated
from syncing import configure, sync

AWKWARD = 'it\'s "q" `b` ${x} $y {$z} \\ \\n é 𝄞 \u2028 ?> */ \n\t end\\'
PHP = r"""<?php
declare(strict_types=1);

// Größe
return array(
    'single' => 'It\'s here', // a comment, with a comma
    "double" => "Line\none \$5 \u{e9}",
    'nested' => ['list' => ['First', "Second"], 7 => 'Seven'],
    'joined' => 'a' . 'b',
    'limit' => 3,
);
"""
MODULE = r"""import type { Messages } from './types';
const name = 'x';
const en = {
  single: 'It\'s here', /* é, */
  "double": "Line\none \u{1D11E}",
  template: `Plain
text`,
  nested: { list: ['First', "Second"], 7: 'Seven' },
  joined: `a${name}`,
  ...{ limit: 3 },
} satisfies Messages;
export default en;
"""


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def loaded_by_php(path):
    run("php", "-l", str(path))
    return json.loads(run("php", "-r", "echo json_encode(require $argv[1]);", str(path)))


def awkward(segment):
    return Translation(AWKWARD, 0, (), ())


def test_php_loads_what_was_meant(tmp_path):
    path = tmp_path / "de.php"
    path.write_text(translated(PHP, "php", translate=awkward))
    nested = {"list": [AWKWARD, AWKWARD], "7": AWKWARD}
    assert loaded_by_php(path) == {"single": AWKWARD, "double": AWKWARD, "nested": nested, "joined": "ab", "limit": 3}


def test_tsc_accepts_it_and_node_loads_what_was_meant(tmp_path):
    modules = os.environ.get("PHRASEWRIGHT_TEST_NODE_MODULES") or pytest.skip("needs TypeScript")
    (tmp_path / "types.ts").write_text("export type Messages = Record<string, unknown>;")
    written = translated(MODULE, "js", translate=awkward)
    (tmp_path / "de.ts").write_text(written)
    run(f"{modules}/.bin/tsc", "--strict", "--module", "commonjs", "--target", "es2020", str(tmp_path / "de.ts"))
    loaded = run("node", "-p", "JSON.stringify(require(process.argv[1]).default)", str(tmp_path / "de.js"))
    strings = dict.fromkeys(["single", "double", "template"], AWKWARD)
    nested = {"list": [AWKWARD, AWKWARD], "7": AWKWARD}
    assert json.loads(loaded) == strings | {"nested": nested, "joined": "ax", "limit": 3}
    assert "export default de;" in written


@pytest.mark.parametrize(
    ("kind", "content", "texts"),
    [
        ("php", PHP, ["It's here", "Line\none $5 é", "First", "Second", "Seven"]),
        ("js", MODULE, ["It's here", "Line\none 𝄞", "Plain\ntext", "First", "Second", "Seven"]),
        ("js", "module.exports = Object.freeze({a: 'One'})", ["One"]),
        ("js", "export const strings: Strings = {a: 'One'}\nexport const size = 3", ["One"]),
        ("json5", "\ufeff// é\n{a: 'One \\\nmore', b: +1, c: [\"Two\",],}// end", ["One more", "Two"]),
        ("json", '{/* "x": "y" */ "a": "See http://a.b/*c*/" // "z"\n}', ["See http://a.b/*c*/"]),
    ],
)
def test_strings_are_read_as_their_language_reads_them(kind, content, texts):
    seen = []

    def unchanged(segment):
        seen.append(segment.text)
        return Translation(segment.text, 0, (), ())

    assert translated(content, kind, translate=unchanged) == content.replace("const en", "const de").replace(
        "default en", "default de"
    )
    assert seen == texts


@pytest.mark.parametrize(
    ("kind", "content", "message"),
    [
        ("php", "<?php\nreturn [\n'a' => 'b'\n'c' => 'd'];", "line [34]: broken syntax"),
        ("php", "<?php echo 'a';", "returns an array"),
        ("js", "export default function () {}", "exports 0"),
        ("js", "const a = b, b = a; export default a", "exports 0"),
        ("json5", "{a: 1}); ({b: 2}", "expected one object"),
        ("json5", "[" * 300 + "]" * 300, "nests too deeply"),
    ],
)
def test_a_bad_file(kind, content, message):
    with pytest.raises(InputError, match=message):
        translated(content, kind)


def test_sync_edits_a_php_file_and_names_expressions(sent, capsys):
    configure("en.php", "{lang}.php")
    Path("en.php").write_text(PHP)
    Path("de.php").write_text(
        "<?php\nreturn [\n    'single' /* a, b */ => 'mine' /* c, d */,\n    'own' => 'mine too',\n];\n"
    )
    assert sync() == 0 and "'joined' is an expression" in capsys.readouterr().err
    loaded = loaded_by_php("de.php")
    assert (loaded["single"], loaded["own"], loaded["nested"]["7"]) == ("mine", "mine too", "SEVEN")
    Path("en.php").write_text(PHP.replace("'limit' => 3,", "").replace(", 7 => 'Seven'", ""))
    assert sync() == 0 and loaded_by_php("de.php")["nested"] == {"list": ["FIRST", "SECOND"]}
