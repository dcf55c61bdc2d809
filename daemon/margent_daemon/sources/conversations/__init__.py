"""Conversations: kept from the hosts' transcripts, and found again."""
