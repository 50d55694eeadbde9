"""The bootstrap: what is drawn, how a model is refitted to it, and the summary of the refits."""
