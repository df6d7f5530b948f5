"""What a participant meets in a task of word problems."""
