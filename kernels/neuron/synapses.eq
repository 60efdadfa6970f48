# What drives synapses. Their own equations are declared in src/core/mechanism.

# Draws a uniform number that, unlike unitInterval, is finely spaced near 0, where the chance of an event in a step
# lies.
chanceDraw(word) = (float(shiftRight(word, 1)) + 0.5) / 2^31

# A spike train is a list of entries in order of time: the two halves of a step's number, and the spikes in that step.
# Entry 0 lies before the run and entry `last` after it. `cursor` is the next entry.
trainEntry(cursor, first, last, word) = recorded(first + 3 * int(clamp(cursor, 0, last)) + word)
stepsUntil(step, cursor, first, last) = float(int(high) * 2^16 + int(low) - step)
  high = trainEntry(cursor, first, last, 0)
  low = trainEntry(cursor, first, last, 1)
trainSpikes(step, cursor, first, last) = when(atMost(abs(stepsUntil(step, cursor, first, last)), 0), trainEntry(cursor, first, last, 2), 0)
# The cursor can move back too, so that it finds its place again after the train is edited.
nextCursor(step, cursor, first, last) = clamp(cursor + when(passed, 1, when(ahead, -1, 0)), 1, last)
  passed = atMost(stepsUntil(step, cursor, first, last), 0)
  ahead = less(0, stepsUntil(step, cursor - 1, first, last))
