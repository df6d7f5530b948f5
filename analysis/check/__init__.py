"""`baserate check`, which explains a design before anyone runs it."""
