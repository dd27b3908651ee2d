import sys

from phrasewright.cli.main import main

sys.exit(main())
