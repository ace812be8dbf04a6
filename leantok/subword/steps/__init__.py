"""What a tokenizer does to text before its model sees it, and to tokens afterwards."""
