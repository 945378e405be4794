"""Showing threads, and correcting them."""
