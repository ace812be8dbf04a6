"""`python -m leantok`."""

import sys

from leantok.cli import main

sys.exit(main())
