"""The logs of training jobs."""
