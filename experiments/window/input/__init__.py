"""From keys and clicks to responses."""
