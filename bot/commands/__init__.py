"""The chat commands. Each is declared once and listed in `catalog`."""
