"""Figures that the worker computes and stores, so that pages need not wait for them."""
