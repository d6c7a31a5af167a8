"""What `privkit.testing` offers."""
