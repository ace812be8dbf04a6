"""What a run keeps: the chain and its checkpoints, and the check of their hashes."""
