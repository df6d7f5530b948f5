"""The Method and Results paragraphs for a paper, in APA style."""
