"""Silhouettes as arrays: finding the figure, aligning it, and measuring it."""
