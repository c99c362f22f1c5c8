"""May this face advance, and how far? By the rules alone."""
