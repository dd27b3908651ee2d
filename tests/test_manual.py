"""The manual: its commands print what it shows, its reference is the code's, and it builds as a site."""

import json
import re
import runpy
import subprocess
import sys
import tomllib

import jsonschema
import pytest

from manual import PAGES, ROOT, folder_for, with_real_outputs
from servers import needs


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("manual")


@needs("helm")
@needs("curl")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_shown_output_is_the_real_one(page, scratch, default_bundle, with_judge):
    assert with_real_outputs(page, folder_for(page, scratch)) == page.read_text()


def test_the_reference_is_that_of_the_code():
    for path, text in runpy.run_path(str(ROOT / ".ci/reference.py"))["pages"]().items():
        assert path.read_text() == text, "run: python .ci/reference.py"


def test_the_schema_takes_the_manuals_settings_and_refuses_a_misspelled_key():
    schema = json.loads((ROOT / "docs/reference/phrasewright.schema.json").read_text())
    settings = tomllib.loads(re.search(r"(?s)```toml\n(.*?)```", (ROOT / "docs/reference/paths.md").read_text())[1])
    jsonschema.validate(settings | {"keep": "One name", "upkeep": False}, schema)
    with pytest.raises(jsonschema.ValidationError, match="glosary"):
        jsonschema.validate(settings | {"glosary": "terms.csv"}, schema)


def test_it_builds_as_a_site(tmp_path):
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    built = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert built.returncode == 0, built.stderr


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md"])
def test_links_into_the_manual_lead_to_a_page(name):
    links = re.findall(r"\]\((docs/[^)#]*)", (ROOT / name).read_text())
    assert links and [link for link in links if not (ROOT / link).exists()] == []
