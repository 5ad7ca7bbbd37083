"""The help-desk agent of an imaginary shop."""
