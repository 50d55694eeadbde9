"""One entry of a build: its document, numbers and assertions, and which of its results it publishes."""
