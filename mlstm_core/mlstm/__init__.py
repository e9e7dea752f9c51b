"""The multi-labelled, supervised topic model."""
