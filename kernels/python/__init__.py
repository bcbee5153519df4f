"""The Python kernel: a warm template, its forks, and the agent that answers checks."""
