"""Hindsight: revises inferred links in the light of the messages that followed."""
