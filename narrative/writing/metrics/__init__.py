"""A metric's facts and accounts as sentences, each with the evidence that it quotes."""
