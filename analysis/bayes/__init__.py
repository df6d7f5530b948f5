"""Bayes' rule, in exact fractions."""
