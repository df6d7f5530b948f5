"""Learning models of the diagnosis task. Each model and its equations are in `library/`.

The modules here load numba, which is slow, so only commands that run a model import them.
"""
