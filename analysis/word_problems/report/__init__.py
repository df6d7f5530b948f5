"""What a report says and draws about word problems."""
