"""The failures that a user can mend. The command prints these as one line, with no traceback."""


class InputError(ValueError):
    """Data, a path or a setting can't be used. The message names the cause and the remedy."""


class DivergenceError(RuntimeError):
    """Several updates in a row had non-finite gradients. None of them was applied."""


class ExportError(RuntimeError):
    """An exported model failed its check against Keras. Nothing was left on disk."""


def require_positive(**values: float) -> None:
    """Raises `InputError` for the first value that is not a number above zero."""
    for name, value in values.items():
        if isinstance(value, str | bool | None) or not value > 0:
            raise InputError(f"{name} must be a positive number, got {value!r}")
