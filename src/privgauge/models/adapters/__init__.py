"""One module for each provider, whose `open_model(route)` is an async context manager of a Model.

An adapter sends each request once and translates. Retries, adjustments and limits are the client's.
"""
