"""The unigram language model: of all the ways to spell a chunk in pieces, the one whose scores add up highest."""
