"""Step 3: `make_datasets` checks the rows of all files together, and reads their values.

In: the `StandardRows` of step 2.
Out: a `Dataset` for each set of rows that may be pooled, with tidy tables of participants, answers
and trials, and an account of what became of every row.
"""
