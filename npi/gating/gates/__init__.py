"""Each gate's state and blockers, derived from verdicts and sign-offs."""
