"""The one path: read, find people, assign choices, protect, write, audit, publish."""
