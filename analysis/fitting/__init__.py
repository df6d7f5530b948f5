"""`baserate fit` and `baserate recover`. Start reading at `fit.py` or `recover.py`.

The modules here load numba, which is slow, so only those two commands import them.
"""
