"""Step 2: from a lab's columns and codes to rows of text under our column names."""
