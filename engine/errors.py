"""The one kind of failure that is shown to a person instead of logged."""


class UserError(Exception):
    """A mistake that the user can mend. The message is one line: the cause, then the fix."""
