"""What a room's own native replies say about the linker, and what can be fitted to them."""
