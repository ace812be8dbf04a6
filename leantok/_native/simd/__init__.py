"""The one choice of instruction set, and a folder of bodies for each set."""
