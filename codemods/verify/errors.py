"""The error that stops a whole verification."""


class VerifyError(Exception):
    """Nothing could be compared. The message is written for the user."""
