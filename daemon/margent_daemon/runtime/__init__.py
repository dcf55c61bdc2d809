"""One call and its transactions, and what calls share: jobs, scheduler, settings and log."""
