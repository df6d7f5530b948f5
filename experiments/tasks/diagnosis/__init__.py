"""What a participant meets in the diagnosis task."""
