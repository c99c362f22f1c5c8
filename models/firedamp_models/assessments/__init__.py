"""How each question is judged: columns of readings in, columns of results out."""
