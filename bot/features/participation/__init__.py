"""A member's own part in the talk."""
