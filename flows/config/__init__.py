"""The config file: one module of sections for each area, joined in `root`."""
