"""Many files: finding them, their context, the workers, the store, review and history."""
