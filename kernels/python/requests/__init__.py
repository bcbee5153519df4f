"""Requests that few checks make. Each module is named for one, and has `answer(conversation, *args)`."""
