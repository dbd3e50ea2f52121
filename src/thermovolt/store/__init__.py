"""A survey's database: all SQL, its migrations, and what is stale."""
