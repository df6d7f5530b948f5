"""Step 3: from rows of text to checked tables of people, answers and trials."""
