"""Judge a relation between two expressions, whatever text they came from."""
