"""The settings of each kind of task, as a study file gives them."""
