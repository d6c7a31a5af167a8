"""The path that every input takes: see `run.py`."""
