"""Getting weights, and loading the backends that use them."""
