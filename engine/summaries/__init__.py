"""Extractive summaries: titles, key sentences and the figures of a digest."""
