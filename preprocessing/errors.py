"""What this package raises when its input cannot be used."""


class InputError(ValueError):
    """A file, page or text that cannot be used. The message names the cause and the cure."""
