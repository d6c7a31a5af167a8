"""Adversarial removal: people see the same photo, and the named detectors find nobody."""
