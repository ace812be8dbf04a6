"""Python-level parts that every package shares: mapped files, atomic writes, threads, progress and extras."""
