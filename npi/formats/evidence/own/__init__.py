"""The product's own format: one result a row, as JSON Lines or a table."""
