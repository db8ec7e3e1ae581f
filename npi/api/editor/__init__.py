"""The routes that the Plan page's editor calls. They are no part of the public API."""
