"""Rebuild a bundled segmenter model from its data."""

import argparse
from importlib import import_module
from pathlib import Path

from recipes.data import Data

RECIPES = {"th": "thai", "zh": "chinese", "ja": "japanese"}
ROOT = Path(__file__).parents[1]


def main() -> None:
    parser = argparse.ArgumentParser("python -m recipes", description=__doc__)
    parser.add_argument("lang", choices=RECIPES)
    parser.add_argument("--data", type=Data, default=Data(ROOT.parent / "shared" / "data"), metavar="FOLDER")
    args = parser.parse_args()
    model = import_module(f"recipes.{RECIPES[args.lang]}").make(args.data)
    model.save(ROOT / "leantok" / "data" / f"{args.lang}.segmenter")


if __name__ == "__main__":
    main()
