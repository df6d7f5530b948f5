"""Icon arrays and trees, laid out as shapes and text that any front end can paint."""
