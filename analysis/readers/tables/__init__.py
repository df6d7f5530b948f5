"""Reads anyone's tables in three steps: `cells`, then `columns`, then `tidy`.

Start at `read_tables.py`. A step imports only from earlier steps. All three use `mapping.py`, which
holds what the user says about their columns and codes, and `cell_values.py`.
"""
