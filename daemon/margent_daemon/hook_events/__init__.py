"""Each host's payloads and answers, what each hook event gets, and the ledger of it."""
