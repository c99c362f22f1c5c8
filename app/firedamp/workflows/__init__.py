"""What a user can have done, with no printing and no HTTP."""
