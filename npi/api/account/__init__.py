"""The pages for signing in and out. Plain forms: no script, and nothing from another site."""
