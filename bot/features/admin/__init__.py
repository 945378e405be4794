"""Help, admission, status and settings."""
