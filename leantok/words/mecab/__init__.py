"""Japanese and Korean words as MeCab cuts them."""
