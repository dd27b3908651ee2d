import sys

from phrasewright.cli.main import program

sys.exit(program())
