"""Comparing walks by what a recognizer makes of them."""
