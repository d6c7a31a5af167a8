"""A lab's whole job: protect a data set, rename it, attack it, and describe it."""
