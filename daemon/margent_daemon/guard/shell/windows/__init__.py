"""PowerShell, cmd and the programs of Windows, judged by the same rules as Bash."""
