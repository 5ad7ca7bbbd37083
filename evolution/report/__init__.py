"""Views of records for people. Nothing here prints: the command line does."""
