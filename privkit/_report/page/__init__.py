"""The report as one page, for whoever signs off a release."""
