"""Deciding which stages are out of date, running them, and publishing what they made."""
