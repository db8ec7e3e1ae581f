"""Rows of cells from CSV or Excel, as people save them."""
