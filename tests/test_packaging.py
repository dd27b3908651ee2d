import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml

from phrasewright.search import library_name
from samples import SAMPLES
from servers import needs

ROOT = Path(__file__).parents[1]
SOURCES = {"decoder": "", "export": "", "client": "", "model_repository": "phrasewright_model_repository/"}
GENERATED = shutil.ignore_patterns("__pycache__", "*.egg-info", "build", "pyproject.toml", "*.so", ".ruff_cache")


@pytest.mark.parametrize("has_compiler", [True, False])
def test_the_wheel_carries_every_source_and_data_file(tmp_path, has_compiler):
    project, expected = tmp_path / "project", set()
    for folder, prefix in SOURCES.items():
        copy = shutil.copytree(ROOT / folder, project / folder, ignore=GENERATED)
        expected |= {prefix + path.relative_to(copy).as_posix() for path in copy.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "setup.py"):
        shutil.copy(ROOT / name, project)
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, project]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | ({} if has_compiler else {"CC": "absent"})
    )
    packed = zipfile.ZipFile(*tmp_path.glob("*.whl")).namelist()
    assert expected - set(packed) == set()
    assert any(name.startswith("phrasewright/engine/_operators.") for name in packed) == has_compiler
    assert any(name.startswith(f"phrasewright/search/{library_name()}") for name in packed) == has_compiler


def test_the_stubs_are_those_of_the_proto(tmp_path):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    proto = "phrasewright_client/v1/translation.proto"
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", "-I.", *outputs, proto], cwd=ROOT / "client", check=True)
    generated = list(tmp_path.rglob("*_pb2*"))
    assert len(generated) == 3
    for path in generated:
        assert path.read_text() == (ROOT / "client" / path.relative_to(tmp_path)).read_text()


@pytest.mark.parametrize(
    ("package", "absent"),
    [
        ("phrasewright_client", "phrasewright numpy pydantic"),
        ("phrasewright.cli.main", "phrasewright_export onnx torch"),
    ],
)
def test_imports_stay_light(package, absent):
    script = f"import sys, {package}; print(sorted(set({absent.split()}) & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


# Python refuses to import a module whose entry is None.
WITHOUT_THE_ENGINE = """
import sys
sys.modules.update(dict.fromkeys(sys.argv[1].split()))
from phrasewright.cli.main import main
sys.exit(main(sys.argv[2:]))
"""


def test_a_check_needs_only_the_light_install(tmp_path):
    engine = tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"]["engine"]
    names = {re.match(r"[\w.-]+", each)[0] for each in engine}
    absent = [module for module, homes in packages_distributions().items() if names & {*homes}]
    assert {"numpy", "onnxruntime", "grpc"} <= {*absent}
    for name, text in SAMPLES.items():
        (tmp_path / "en").mkdir(exist_ok=True)
        (tmp_path / "en" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    (tmp_path / "terms.csv").write_text("cat,Katze\n")
    rule = '[[files]]\nsource = "en/*"\ntarget = "{lang}/{name}"\nexclude = ["*.xcstrings"]\n'
    (tmp_path / "phrasewright.toml").write_text(f'source = "en"\ntargets = ["de"]\nglossary = "terms.csv"\n{rule}')

    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_THE_ENGINE, " ".join(absent), *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    checked = run("sync", "--check")
    assert " missing" in checked.stdout and "failed" not in checked.stdout and checked.stderr == ""
    assert run("status").returncode == 0
    assert "installed only for `sync --check`" in run("sync").stderr


def test_the_light_install_compiles_nothing_and_asks_for_no_engine(tmp_path):
    project = tmp_path / "project"
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, project / folder, ignore=GENERATED)
    for name in ("pyproject.toml", "README.md", "setup.py"):
        shutil.copy(ROOT / name, project)
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0]
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, project]
    subprocess.run([*command, *hook["additional_dependencies"]], check=True, capture_output=True)
    wheel = zipfile.ZipFile(*tmp_path.glob("*-none-any.whl"))
    (metadata,) = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("METADATA"))
    assert "Requires-Dist: pydantic" in metadata and "Requires-Dist: onnxruntime" not in metadata
    assert not any(name.endswith(".safetensors") for name in wheel.namelist())


def test_the_client_is_a_package_of_its_own(tmp_path):
    project = shutil.copytree(
        ROOT / "client", tmp_path / "client", ignore=shutil.ignore_patterns("build", "*.egg-info")
    )
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, project]
    subprocess.run(command, check=True, capture_output=True)
    wheel = zipfile.ZipFile(*tmp_path.glob("*.whl"))
    assert "phrasewright_client/v1/translation.proto" in wheel.namelist()
    (metadata,) = (wheel.read(name).decode() for name in wheel.namelist() if name.endswith("METADATA"))
    assert re.findall(r"Requires-Dist: (\w+)", metadata) == ["grpcio", "protobuf"]


@needs("buf")
def test_the_proto_has_no_lint_findings():
    done = subprocess.run(["buf", "lint", ROOT / "proto"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@needs("clang")
def test_the_operators_build_with_clang_and_pass_their_tests(tmp_path):
    package = shutil.copytree(ROOT / "decoder/phrasewright", tmp_path / "phrasewright", ignore=GENERATED)
    sources = sorted((package / "engine/operators").glob("*.c"))
    library = package / "engine/_operators.so"
    subprocess.run(["clang", "-O3", "-Wno-psabi", "-shared", "-fPIC", "-o", library, *sources], check=True)
    # The copy has no compiled search either, so this also runs the plain one.
    tests = ["tests/engine/test_native.py", "tests/search", "-k", "other_shapes or chain or test_search"]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    where = [sys.executable, "-c", "import phrasewright; print(phrasewright.__file__)"]
    assert str(package) in subprocess.run(where, env=environment, capture_output=True, text=True).stdout
    subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], cwd=ROOT, env=environment, check=True)
