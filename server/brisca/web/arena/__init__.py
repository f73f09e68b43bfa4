"""The pages that only an arena has: its front page, and the pages for teams and for the organiser."""
