"""Version 1 of the cleaner, which drops every template. Runs that were made with it need its text, to the byte."""
