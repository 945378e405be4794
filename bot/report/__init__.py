"""The interactive report: one self-contained page about one conversation."""
