"""What a call does and what its result says, whichever format holds them."""
