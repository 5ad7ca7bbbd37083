"""What is kept in a home: runs, their manifests, and the registry of prompts."""
