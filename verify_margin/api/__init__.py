"""The verbs. Each returns a `Report`, and each module imports only what its verb needs."""
