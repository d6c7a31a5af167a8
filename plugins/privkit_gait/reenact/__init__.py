"""Another body walks the source's way. Only `Cues` pass from the one to the other."""
