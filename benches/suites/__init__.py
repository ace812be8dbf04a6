"""One module of cases for each area."""
