"""A room's questions, their answers, and which of them have been asked before."""
