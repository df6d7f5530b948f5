"""The procedure of each kind of task: a generator of screens, with no window."""
