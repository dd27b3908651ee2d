"""The examples, with the default model."""

import subprocess
import sys
from pathlib import Path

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
