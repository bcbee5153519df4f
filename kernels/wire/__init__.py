"""Requests and values between the grader and a kernel. Both ends run this same code.

Nothing here unpickles, evaluates or imports what the other end names: the grader's end trusts none of it.
"""
