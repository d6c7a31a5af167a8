"""The inpainter that needs no weights: lines are continued first, then patches laid along them."""
