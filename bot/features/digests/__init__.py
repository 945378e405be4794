"""Summaries: the catch-up, digests with their topics, and recaps."""
