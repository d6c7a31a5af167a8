"""The shipped architectures, and their files."""
