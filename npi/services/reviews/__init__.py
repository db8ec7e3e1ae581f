"""Material for phase reviews: packs, diffs, trends, playbook audits and the ledger."""
