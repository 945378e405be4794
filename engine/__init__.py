"""Analyses of a chat. Knows no platform and no database."""
