"""The pages that only an arena has: its front page, and those by which teams take part."""
