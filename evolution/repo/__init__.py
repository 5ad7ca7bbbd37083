"""The texts of another repository: finding them, and writing them back."""
