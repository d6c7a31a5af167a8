"""How to search a picture with a face detector, for faces of any size, turn and light."""
