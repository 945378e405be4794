"""Which subject each message is on: set by an admin, learnt from labels, or discovered."""
