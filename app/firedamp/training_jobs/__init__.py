"""Training in a process of its own. Only `worker` loads the training stack."""
