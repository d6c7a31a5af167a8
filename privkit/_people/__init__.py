"""The steps that find people and assign their choices."""
