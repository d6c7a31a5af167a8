"""Giving people new bodies."""
