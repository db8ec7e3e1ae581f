"""Turns a rule's finding into a criterion's verdict, and then applies waivers."""
