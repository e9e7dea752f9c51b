"""What this package raises when its input cannot be used."""


class InputError(ValueError):
    """A file, page or text that cannot be used. The message names the cause and the cure."""


class SourceError(InputError):
    """An outside source did not deliver. Only a `SourceDownError` is worth another try."""


class SourceDownError(SourceError):
    """It is unreachable, overloaded or slow, and may answer later."""


class SourceRefusedError(SourceError):
    """It does not want this request. Asking again would be rude and useless."""


class UnexpectedReplyError(SourceError):
    """It answered with something else than was asked for, which must not pass for no news."""
