"""Another repository's skills, tool descriptions and prompt sections as targets."""
