"""Backups: making, rotating and restoring them, and finding erased text in them."""
