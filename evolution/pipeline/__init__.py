"""The product's jobs, from settings to stored evidence. `line` is the heart of it."""
