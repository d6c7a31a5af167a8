"""The public calls, each in the file of its name."""
