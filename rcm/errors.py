"""The errors that users see."""


class RcmError(Exception):
    """The input or the workspace is at fault. The message gives the place, cause and remedy."""
