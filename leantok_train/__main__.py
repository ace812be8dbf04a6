"""`python -m leantok_train`, which is also what `torchrun -m` starts."""

import sys

from leantok_train.cli import main

if __name__ == "__main__":
    sys.exit(main())
