"""The `thermovolt` command."""
