"""What the operator sets for the process, and what admins set for a room."""
