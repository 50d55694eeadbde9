"""Finds and loads the plug-ins of a build."""
