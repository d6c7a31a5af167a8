"""Removal from video: the background is borrowed from other frames of the same shot."""
