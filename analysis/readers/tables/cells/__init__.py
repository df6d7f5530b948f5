"""Step 1: from a file or a DataFrame to cells of text under a header."""
