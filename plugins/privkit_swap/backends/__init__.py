"""The models behind the swap, and the inpainter that shares them."""
