"""Compiles the native operators and the search, and chooses the dependencies. The rest is in pyproject.toml.

    pip install . --config-settings=--global-option=--only-checks

installs only what `sync --check` needs, and compiles nothing.
"""

import runpy
import sys
import tomllib
from pathlib import Path

from setuptools import Extension, setup

ONLY_CHECKS = "--only-checks"
OPERATORS = Path("decoder/phrasewright/engine/operators")
SEARCH = "decoder/phrasewright/search"
MODULES = "batch beam expansion leaning linker meeting moves row rules source table terms vocabulary".split()


def native_operators() -> Extension:
    sources, headers = (sorted(path.as_posix() for path in OPERATORS.glob(pattern)) for pattern in ("*.c", "*.h"))
    flags = ["-O3", "-fvisibility=hidden", "-Wno-psabi"]
    return Extension("phrasewright.engine._operators", sources, depends=headers, extra_compile_args=flags)


def compiled_search() -> list[Extension]:
    from mypyc.build import mypycify

    library = runpy.run_path(f"{SEARCH}/__init__.py")["library_name"]()
    # The build has none of the dependencies, so their types are unknown to it.
    options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages"]
    paths = [f"{SEARCH}/{name}.py" for name in MODULES]
    try:
        return mypycify([*options, *paths], group_name=f"phrasewright.search.{library}")
    except SystemExit:
        return []  # a later mypy may find fault with the sources; `phrasewright check` then says so


groups = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["dependency-groups"]
if ONLY_CHECKS in sys.argv:
    sys.argv.remove(ONLY_CHECKS)
    setup(install_requires=groups["checks"], exclude_package_data={"": ["*.safetensors"]})
else:
    extensions = [native_operators(), *compiled_search()]
    for extension in extensions:
        extension.optional = True  # without a compiler, the portable graphs and the plain modules run
    setup(install_requires=groups["checks"] + groups["engine"], ext_modules=extensions)
