# Synapses in nS, advanced exactly from one whole step to the next. What arrives acts from the start of a step.

# One exponential: the conductance g.
expMean(g, arrived, mean) = (g + arrived) * mean
expChange(g, arrived, decay) = arrived - (g + arrived) * decay

# Two: arrivals fill a store, which fades as one exponential does, and feeds the conductance.
exp2Mean(g, store, arrived, mean, meanFeed) = g * mean + (store + arrived) * meanFeed
exp2Change(g, store, arrived, decay, feed) = (store + arrived) * feed - g * decay

# Unlike unitInterval it is fine near 0, where the chance of an event in one step lies.
chanceDraw(word) = (float(shiftRight(word, 1)) + 0.5) / 2^31
