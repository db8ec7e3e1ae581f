"""Sends notifications by mail and webhook. They are queued in an outbox, and retried if they fail."""
