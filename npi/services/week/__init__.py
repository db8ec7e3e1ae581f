"""The week: each person's work and answers, requests for updates, and the weekly mail."""
