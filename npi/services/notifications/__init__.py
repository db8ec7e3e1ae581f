"""Telling people and chat channels what happened, through an outbox."""
