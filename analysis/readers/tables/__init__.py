"""Reads anyone's tables in three steps: `cells`, then `columns`, then `tidy`."""
