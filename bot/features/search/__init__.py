"""Searching a room's messages."""
