"""Text on disk: readers, the wiki cleaner, token files and manifests."""
