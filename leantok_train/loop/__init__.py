"""From batches to the next weights."""
