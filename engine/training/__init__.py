"""Rebuilds the shipped weights. Needs torch; serving never imports it."""
