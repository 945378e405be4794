"""Periodic digests: when they are due, what goes into one, and how it reads."""
