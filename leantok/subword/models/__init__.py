"""The models that turn a chunk into IDs, one folder for each."""
