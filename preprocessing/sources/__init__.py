"""Collecting from outside services. Fetching is kept apart from parsing, and from storage."""
