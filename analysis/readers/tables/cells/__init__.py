"""Step 1: `read_cells` opens the files.

In: paths of text files or workbooks, and DataFrames.
Out: a `RawTable` for each file, sheet or DataFrame. It holds every cell as text, and knows which
row is the header. Nothing here knows what a column means.
"""
