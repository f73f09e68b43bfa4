"""Bot processes and their sandbox."""
