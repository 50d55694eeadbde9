"""The build: from a spec's dependency graph to published files, the cache and the run archive."""
