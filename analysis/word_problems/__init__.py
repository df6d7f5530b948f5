"""Scoring, summarising and simulating answers to word problems."""
