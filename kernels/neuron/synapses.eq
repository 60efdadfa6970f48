# Synaptic conductances in nS, integrated exactly from one step to the next. A spike acts from the start of a step.

# An exponential synapse has one variable, its conductance g.
expMean(g, arrived, mean) = (g + arrived) * mean
expChange(g, arrived, decay) = arrived - (g + arrived) * decay

# In a double-exponential synapse, spikes fill a store, which decays exponentially and feeds the conductance.
exp2Mean(g, store, arrived, mean, meanFeed) = g * mean + (store + arrived) * meanFeed
exp2Change(g, store, arrived, decay, feed) = (store + arrived) * feed - g * decay

# Draws a uniform number that, unlike unitInterval, is finely spaced near 0, where the chance of an event in a step
# lies.
chanceDraw(word) = (float(shiftRight(word, 1)) + 0.5) / 2^31
