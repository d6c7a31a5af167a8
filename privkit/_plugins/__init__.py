"""Finding plugins, and collecting what they register."""
