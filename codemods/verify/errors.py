"""The error that stops a whole verification."""

from codemods.core.errors import Refusal


class VerifyError(Refusal):
    """Nothing could be compared. The message is written for the user."""
