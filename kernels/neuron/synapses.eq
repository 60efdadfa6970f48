# Synapses in nS, advanced exactly from one whole step to the next. What arrives acts from the start of a step.

# One exponential: the conductance g.
expMean(g, arrived, mean) = (g + arrived) * mean
expNext(g, arrived, decay) = faded(g + arrived, decay)

# Two: arrivals fill a store, which fades and feeds the conductance.
exp2Mean(g, store, arrived, mean, meanFeed) = g * mean + (store + arrived) * meanFeed
exp2Next(g, store, arrived, decay, feed) = faded(g, decay) + (store + arrived) * feed
storeNext(store, arrived, fade) = faded(store + arrived, fade)

faded(x, share) = flush(x - x * share)

# Unlike unitInterval it is fine near 0, where the chance of an event in one step lies.
chanceDraw(word) = (float(shiftRight(word, 1)) + 0.5) / 2^31
