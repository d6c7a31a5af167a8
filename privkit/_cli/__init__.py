"""The Typer app. Keep numpy, torch and OpenCV out of its imports, or --help gets slow."""
