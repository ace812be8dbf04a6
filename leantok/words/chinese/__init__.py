"""Chinese words as jieba cuts them."""
