"""Output of diagnostics that follow the Open Compute Project's Test and Validation format."""
