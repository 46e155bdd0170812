"""One module for each command: its docstring is the summary, `declare` adds its arguments, and `run` does it.

They import kgan only inside `run`, so that `--help` answers at once.
"""
