"""Finds secrets in text by what a value looks like together with what stands near it.

Time is linear: each pattern either fails within a bounded stretch or consumes all that it read.
"""
