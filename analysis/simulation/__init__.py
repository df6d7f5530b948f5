"""Simulated participants, who go through the same tasks as people do."""
