"""Gait in a video: protected silhouettes, drawn where people were removed."""
