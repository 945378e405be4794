"""Questions, their answers, and what the bot suggests unasked."""
