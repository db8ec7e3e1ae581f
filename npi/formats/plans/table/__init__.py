"""Plans in CSV or Excel: typed by hand, or exported by another tool."""
