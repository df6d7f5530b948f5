"""Reads baserate's own journals and exports."""
