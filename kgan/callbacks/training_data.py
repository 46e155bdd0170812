from typing import Any


def training_batches(model: Any) -> Any:
    """The `Batches` that a model is being fitted on, or None if those come from a pipeline of the user's."""
    by_step = model._feed._by_step
    return None if by_step is None else by_step._batches
