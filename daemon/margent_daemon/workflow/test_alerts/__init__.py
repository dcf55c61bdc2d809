"""Test alerts: sources that changed without their tests, or that have none."""
