"""Grades a class, from a learning platform's download to the marks and the feedback that go back to it."""
