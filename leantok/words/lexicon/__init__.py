"""Word lists: the mutable Trie, the mapped Dictionary, user words and their files."""
