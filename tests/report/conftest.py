from tests.offline import offline  # noqa: F401
