"""The lowest layer: errors, files and progress, with no knowledge of studies."""
