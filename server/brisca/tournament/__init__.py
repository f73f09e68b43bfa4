"""The tournament file, schedules, and the director that runs one."""
