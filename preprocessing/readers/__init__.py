"""Readers of the four inputs: news, prices, the index and companies."""
