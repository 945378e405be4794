"""Turns stored messages into views."""
