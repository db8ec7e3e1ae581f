"""What people type into a field."""


def names(text: object) -> list[str]:
    """From `a, b`."""
    return [name.strip() for name in str(text or "").split(",") if name.strip()]
