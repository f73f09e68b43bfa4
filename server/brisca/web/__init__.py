"""Pages over the records, and a seat for a person."""
