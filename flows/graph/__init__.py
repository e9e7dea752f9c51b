"""Declarations of the stages and their tables, one module an area. None imports heavy code."""
