"""Many inputs: what is left to do, who does it, and what ends up under the outputs' names."""
