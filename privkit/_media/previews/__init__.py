"""Pictures that help the user, and are no outputs."""
