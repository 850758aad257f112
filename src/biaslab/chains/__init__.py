"""The Metropolis-Hastings chain and its best stopping point. Arrays in, arrays out."""
