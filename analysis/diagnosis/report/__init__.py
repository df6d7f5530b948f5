"""What a report says and draws about the diagnosis task."""
