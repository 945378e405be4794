"""Private digests, and alerts of waiting questions, for the members who ask for them."""
