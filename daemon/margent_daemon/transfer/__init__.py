"""Taking what is stored to another file or machine, and back."""
