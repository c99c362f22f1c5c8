"""The routes: thin, with the work done in `workflows` and `batches`."""
