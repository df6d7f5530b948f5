"""The report's sections that are not about one kind of task."""
