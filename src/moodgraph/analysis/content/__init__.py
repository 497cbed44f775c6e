"""What posts say: their terms, their topics, and the ones to quote."""
