"""Each product group's approvals, vetoes, conditions and delegations, derived from the ledger."""
