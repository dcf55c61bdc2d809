"""Checks on how work is organised: test alerts, and specs that collide."""
