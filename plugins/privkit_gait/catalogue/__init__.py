"""The backends and their models. Listing them must not import torch."""
