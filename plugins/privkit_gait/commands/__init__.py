"""`privkit gait protect | train | evaluate`. They import nothing heavy until they run."""
