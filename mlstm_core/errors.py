"""What this package raises when its input cannot be used."""


class ModelInputError(ValueError):
    """An argument that no model can be fitted to. The message names the cause and the cure."""
