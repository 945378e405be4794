"""Extractive summaries: titles, the ranked brief of a period, and outlines."""
