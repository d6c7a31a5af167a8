"""An evaluation's results as tables, plots and a folder."""
