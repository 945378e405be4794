"""Showing threads, correcting and naming them, and giving them lanes of their own."""
