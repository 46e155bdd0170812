import keras


def lazy_adam(learning_rate: float, every: int | None, beta_2: float = 0.99) -> keras.optimizers.Adam:
    """Adam with no momentum, slowed to make up for a lazy penalty's extra update on `every` so many steps.

    From Karras et al. (2020), appendix B.
    """
    share = every / (every + 1) if every else 1.0
    return keras.optimizers.Adam(learning_rate * share, 0.0, beta_2**share, epsilon=1e-8)
