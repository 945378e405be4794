"""Readers for chat files."""
