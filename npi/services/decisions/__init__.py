"""Recording decisions in the ledger: approvals, vetoes, waivers, exits and confirmations."""
