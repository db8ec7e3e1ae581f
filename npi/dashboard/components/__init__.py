"""Widgets and tables that several pages share."""
