"""The domain and its fitted models. NumPy only: no HTTP and no fitting."""
