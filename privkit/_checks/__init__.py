"""The checks that any protector may promise."""
