"""The GPU gate: packs stages here, runs them on a GPU machine, and merges what they found."""
