"""Lets a person play in the browser, by entering them in a real tournament as a remote bot."""
