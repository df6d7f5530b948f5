"""General statistics, with no knowledge of the tasks.

The standard tests are written out on scipy.special, and the test suite checks them against SciPy's.
Importing scipy.stats would add most of a second to every analysis, and its t tests take about eight
times as long, which matters because a power analysis runs many thousands of them.
"""
