"""What the operator runs: the bot's process, its checks, and work on its database."""
