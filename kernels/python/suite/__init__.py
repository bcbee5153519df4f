"""Runs a check chunk: in the grader as a rule, and in the student's kernel for `inside=True`."""
