"""Scoring protected walks: who is recognized, and what the silhouettes lost."""
