# Each kind of stimulus gives its mean current over one step, so that an edge inside a step keeps second order.
# Times are in steps. `step` and each …Whole and …Word are 32-bit integers that wrap, which keeps edges and phases exact
# long after a float32 has stopped counting by ones.

since(step, whole, part) = float(step - whole) - part

# The share of a step that lies after a moment, given the time since that moment at the step's start.
after(elapsed) = clamp(elapsed + 1, 0, 1)

during(step, startWhole, startPart, stopWhole, stopPart) = started - min(stopped, started)
  started = after(since(step, startWhole, startPart))
  stopped = after(since(step, stopWhole, stopPart))

# The number of steps for which `after` keeps its value, for a moment within the step `edge`. Cells that step together
# wait for each other at the end of such an interval, so all end theirs on each multiple of 256.
stepsToEdge(step, edge) = min(when(less(until, 0), 256, max(until, 1)), 256 - float(step - 256 * shiftRight(step, 8)))
  until = float(edge - step)

# Reads a 32-bit word as a fraction of a turn, from -1/2 to 1/2.
turnsOf(word) = float(word) / 2^32

stepCurrent(on, amplitude) = on * amplitude

rampCurrent(on, step, first, last, slope, startWhole, startPart) = on * (first + (last - first) * share)
  share = clamp((since(step, startWhole, startPart) + 0.5) * slope, 0, 1)

sineCurrent(on, step, amplitude, offset, phase, turnWord, turnRest) = on * (offset + amplitude * sinTurns(turns))
  turns = phase + turnsOf(step * turnWord) + float(step) * turnRest

# `elapsed` is the time since the start of the nearest pulse; its neighbours may reach into the step too.
pulsesCurrent(on, step, amplitude, width, period, periodWhole, periodWord, periodPart, periodRest, startWhole, startPart) = amplitude * min(on, covered)
  covered = pulse(elapsed - period, width) + pulse(elapsed, width) + pulse(elapsed + period, width)
  elapsed = rough - period * round((rough + 0.5 - width / 2) / period)
  rough = since(step - int(k) * periodWhole - carry, startWhole, startPart) - spare - k * periodRest
  # The whole steps in k * periodPart are found from 16-bit halves, since a float32 product would miss by a step.
  carry = int(kHigh) * wordHigh + int(round(kHigh * wordLow / 2^16 + (k - kHigh * 2^16) * periodPart - spare))
  kHigh = round(k / 2^16)
  wordHigh = shiftRight(periodWord, 16)
  wordLow = float(periodWord - wordHigh * 2^16)
  spare = turnsOf(int(k) * periodWord)
  k = round((since(step, startWhole, startPart) - width / 2) / period)
pulse(elapsed, width) = after(elapsed) - after(elapsed - width)

# `level` is an Ornstein-Uhlenbeck process of unit variance, which nextLevel advances exactly.
noiseCurrent(on, level, mean, sd) = on * (mean + sd * level)
nextLevel(level, draw, decay, kick) = level + (kick * draw - decay * level)

# recorded(i) is a recording's mean over its step i − 1, and 0 at 0 and at `last`.
fileCurrent(step, amplitude, first, last, startWhole, startPart, stopWhole, stopPart) = amplitude * going * mean
  going = 1 - after(since(step, stopWhole, stopPart))
  mean = now + startPart * (recordedAt(step - startWhole, first, last) - now)
  now = recordedAt(step - startWhole + 1, first, last)
recordedAt(i, first, last) = recorded(first + int(clamp(float(i), 0, last)))
