"""Inspecting files as they arrive in a folder, and raising alarms."""
