"""`brisca check`: a scripted referee that puts one bot through the protocol."""
