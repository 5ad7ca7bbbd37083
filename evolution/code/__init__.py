"""Repairing code: worktrees, the sandbox, the agent, and what a repair must leave alone."""
