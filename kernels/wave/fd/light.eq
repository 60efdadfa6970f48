# Cheaper equations for three of every four CPU steps at order 2. They do not flush tiny values to 0, since a value
# cannot sink from negligible to subnormal in three steps.

flush(x) = x
stepStiffness(stiffness, stepFraction) = stiffness
