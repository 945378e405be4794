"""What the bot says unasked: missed links, and answers that the room has already given."""
