"""Judging from its logs whether a run has gone wrong."""

COLLAPSED_DIVERSITY = 0.35
WINNING_ACCURACY = 0.99

WARNINGS = {
    "mode_collapse": (
        "mode collapse: the samples are much more alike than the real images are. Try a lower learning rate, "
        "penalties=r1, or an earlier checkpoint"
    ),
    "discriminator_won": (
        "the discriminator has won: it is hardly ever wrong, so the generator learns little from it. Try augment=ada, "
        "penalties=r1, more data, or a lower learning rate for the discriminator"
    ),
}
