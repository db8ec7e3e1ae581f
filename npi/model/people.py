"""People's names."""

import unicodedata


def name_key(name: str) -> str:
    """Equal for the spellings that one account holds, such as `tpm` and `TPM`."""
    return unicodedata.normalize("NFKC", name).strip().casefold()
