"""Looking into stored evidence: from a verdict down to the raw records."""
