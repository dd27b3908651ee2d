"""The examples and the tutorial's commands, with the default model."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from phrasewright.cli.main import main
from servers import Service

EXAMPLES = Path(__file__).parents[1] / "examples"


def output_of(script, *arguments):
    return subprocess.check_output([sys.executable, EXAMPLES / script, *arguments], text=True)


def test_in_this_process(default_bundle):
    lines = output_of("embedded.py").splitlines()
    assert len(lines) == 7 and lines[1].startswith("cancel: ") and "Cancel" not in lines[1] and "Pinnwand" in lines[6]


def test_over_grpc(default_bundle, tmp_path):
    with Service(tmp_path, "--processes", 1) as service:
        assert "board -> Pinnwand (term)" in output_of("over_grpc.py", service.address)


def test_the_tutorial(default_bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(EXAMPLES / "app", tmp_path / "app"))
    assert main(["init", "--to", "de,fr"]) == 0
    Path("phrasewright.toml").write_text('glossary = "terms.csv"\n' + Path("phrasewright.toml").read_text())
    assert (main(["sync", "--check"]), main(["sync", "--report", "review.html"]), main(["sync", "--check"])) == (
        1,
        0,
        0,
    )
    german, french = (json.loads(Path(f"locales/{to}.json").read_text()) for to in ("de", "fr"))
    assert "Pinnwand" in german["share"] and "{{count}}" in french["files_many"]
