"""The types that the engine and plugins share. Nothing here does any work on files or models."""
