"""Analysing training and transfer in the diagnosis task."""
