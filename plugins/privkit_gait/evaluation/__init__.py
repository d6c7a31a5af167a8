"""Measuring the protection on a labelled tree."""
