"""From what the models read of a person to the few numbers that pose a stand-in."""
