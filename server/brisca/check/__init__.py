"""`brisca check`: the real referee plays scripted matches with one bot, and watches it more strictly."""
