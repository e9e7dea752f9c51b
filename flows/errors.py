"""Failures that the user can mend, which end with a message and no traceback."""

from market.errors import MarketDataError
from mlstm_core.errors import ModelInputError
from preprocessing.errors import InputError


class UserError(ValueError):
    """A mistake in the config, the command or the work folder. The message names the cure."""


EXPLAINED_ERRORS = (UserError, InputError, MarketDataError, ModelInputError)
