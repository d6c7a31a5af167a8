"""The walks that an evaluation works on, before and after protection."""
