"""`query`: a sure answer from memory, or else quotations from every other source."""
