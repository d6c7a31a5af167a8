"""The check that a saved walk no longer matches its source."""
