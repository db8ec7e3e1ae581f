"""Deliveries: their promises and arrivals, and what a supplier may see and do."""
