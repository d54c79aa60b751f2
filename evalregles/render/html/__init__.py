"""The HTML page: one file that makes no request."""
