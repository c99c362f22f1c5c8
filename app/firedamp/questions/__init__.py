"""What a user can ask: one entry for each question, and the one runner that answers them all."""
