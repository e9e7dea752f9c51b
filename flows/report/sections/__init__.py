"""The tabs that are declared in Python: each module's `section(inputs)` returns its blocks."""
