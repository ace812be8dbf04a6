"""Regular expressions as other libraries mean them.

tiktoken and rustbpe run fancy-regex, `tokenizers` runs Oniguruma, and leantok runs `regex`. The three agree on little
beyond the simplest syntax, so an expression is parsed into a tree that has no flags and no shorthand (`fancy`,
`oniguruma`), and the tree is written out for the engine that will run it (`writer`, `matcher`).
"""
