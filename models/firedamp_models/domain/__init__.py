"""What is true without any model: fields, readings, limits and the statutory rules."""
