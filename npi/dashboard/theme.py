"""Colours. Each is legible on a dark page, and no state is shown by colour alone."""

THEME = {
    "theme.baseRadius": "0.4rem",
    "theme.baseFontSize": 15,
    "theme.headingFontSizes": ["1.75rem", "1.3rem", "1.1rem"],
    "theme.light.primaryColor": "#2563b8",
    "theme.dark.primaryColor": "#4c8fe8",
}

GOOD, BAD, CAUTION, PLAIN, MUTED, SPECIAL = "#2e9e5b", "#d9443c", "#d9921a", "#4c86d6", "#8c95a1", "#8e66cc"

STATE_COLOURS = {
    **dict.fromkeys(("met", "approved", "ready", "pass"), GOOD),
    **dict.fromkeys(("failed", "vetoed", "blocked", "off_track", "fail"), BAD),
    **dict.fromkeys(("stale", "awaiting_signoff", "at_risk", "warn", "error"), CAUTION),
    **dict.fromkeys(("missing", "not_due", "pending", "skipped"), MUTED),
    "waived": SPECIAL,
    **dict.fromkeys(("exited", "on_track"), PLAIN),
}
