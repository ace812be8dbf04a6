"""`run`, `fit` and `sft`, and `verify`, which can do each of them again."""
