"""Errors that the user can put right."""


class InputError(ValueError):
    """Something the user supplied cannot be used. The message names the cause and, where there is one, the remedy."""


class ReadError(InputError):
    """A file cannot be read as a thermogram."""


class NotAThermogramError(ReadError):
    """The file is sound but holds something else, such as an ordinary photo."""


class StaleError(InputError):
    """A change was made in view of something that has changed since."""


class ResultsAtRiskError(InputError):
    """A run would drop results that its survey holds, and was not told whether to add to them or replace them."""
