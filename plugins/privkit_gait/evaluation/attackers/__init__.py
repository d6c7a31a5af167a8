"""Attackers who know privkit, which the paper leaves out."""
