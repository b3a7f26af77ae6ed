"""The one exception that means bad input or a failed check, rather than a bug in squash."""


class SquashError(Exception):
    """The command line prints the message alone, so it names the cause and, where there is one, the fix."""
