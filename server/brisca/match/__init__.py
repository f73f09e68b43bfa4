"""One match as data: its settings, its scoresheet, and the audit of its replay. Nothing here does I/O."""
