"""What `import thermovolt` offers beyond reading: one image, and whole surveys."""
