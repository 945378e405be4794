"""Runs a chat file through the live service."""
