"""Monte Carlo studies: draw the data many times, and see how estimates and their standard errors behave."""
