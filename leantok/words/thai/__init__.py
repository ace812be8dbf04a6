"""Thai words as newmm cuts them, and Thai Character Clusters."""
