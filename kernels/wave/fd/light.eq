# What most of the CPU's steps at order 2 leave out. Values cannot sink from negligible to subnormal in three steps.

flush(x) = x
stepStiffness(stiffness, stepFraction) = stiffness
