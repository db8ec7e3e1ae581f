"""Sentences that the commands, pages and packs share."""
