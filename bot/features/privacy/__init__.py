"""Consent and erasure."""
