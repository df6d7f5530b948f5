"""Step 2: `read_columns` finds the responses in each table, with the help of the mapping.

In: the `RawTable`s of step 1.
Out: `StandardRows`, which has one row for each answer or trial of all tables, under our column
names and with a lab's labels replaced by ours. The values are still text. Each `RawTable` records
why any of its rows was left out.
"""
