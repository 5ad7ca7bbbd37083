"""Whatever can hang: it runs in another process, under a clock."""
