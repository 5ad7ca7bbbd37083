"""Find answers in replies, and compare them with references."""
