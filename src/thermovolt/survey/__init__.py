"""Many files: finding them, the workers, the cluster, grading and review."""
