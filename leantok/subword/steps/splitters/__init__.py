"""Steps that cut text into chunks."""
