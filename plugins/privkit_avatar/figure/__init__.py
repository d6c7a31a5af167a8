"""The stand-in as shapes, in metres: x to the right, y down, and z away from the camera."""
