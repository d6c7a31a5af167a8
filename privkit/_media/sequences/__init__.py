"""Silhouette sequences in and out."""
