"""Links a live room's messages."""
