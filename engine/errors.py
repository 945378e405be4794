"""The failures that are explained to a person, and how any other is described safely."""


class ExpectedError(Exception):
    """Its message holds no token and no member's text, so it may be logged."""


class UserError(ExpectedError):
    """A mistake that the user can mend. The message is one line: the cause, then the fix."""


def describe(error: BaseException) -> str:
    """For the log. An unexpected one loses its message, which may quote input."""
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    return f"{name}: {error}" if isinstance(error, ExpectedError) else name
