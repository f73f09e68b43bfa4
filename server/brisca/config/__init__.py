"""What users write and what is stored of it: bots, settings and their files, with every default and limit."""
