"""From a screen to its pixels."""
