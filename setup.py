"""Compiles the search with mypyc. The rest of the build is in pyproject.toml."""

import runpy

from mypyc.build import mypycify
from setuptools import setup

SEARCH = "decoder/phrasewright/search"
MODULES = "batch beam expansion leaning linker moves row rules source table terms vocabulary".split()

library = runpy.run_path(f"{SEARCH}/__init__.py")["library_name"]()
# The build has none of the dependencies, so their types are unknown to it.
options = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent", "--no-site-packages"]
paths = [f"{SEARCH}/{name}.py" for name in MODULES]
try:
    extensions = mypycify([*options, *paths], group_name=f"phrasewright.search.{library}")
except SystemExit:
    extensions = []  # a later mypy may find fault with the sources; `phrasewright check` then says so
for extension in extensions:
    extension.optional = True  # without a compiler, the plain modules run
setup(ext_modules=extensions)
