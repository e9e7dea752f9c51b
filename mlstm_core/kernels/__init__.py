"""Compiled loops over sparse counts, shared by the models."""
