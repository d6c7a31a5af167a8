"""Following people through a video, from searches of a few of its frames."""
