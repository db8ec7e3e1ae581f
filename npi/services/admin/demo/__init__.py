"""Replays the sample programs into a store, as if they had been run in the tool up to this week."""
