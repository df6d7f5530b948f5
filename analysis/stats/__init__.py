"""General statistics, with no knowledge of the tasks."""
