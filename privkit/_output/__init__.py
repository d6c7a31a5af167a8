"""The step that publishes: names, whole files, and knowing our own outputs."""
