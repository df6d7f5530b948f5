"""One module for each command, which parses its options, calls its function and prints."""
