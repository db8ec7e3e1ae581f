"""The HTTP server: the JSON API under /api, the sign-in pages under /account, and their middleware."""
