# Series that are just long enough for float32.

exprelrSeriesLimit = 0.25
exprelrSeries(x) = series(x^2, 1, 1/12, -1/720) - x / 2

# For |x| up to pi/2.
sinSeries(x) = x * series(x^2, 1, -1/6, 1/120, -1/5040, 1/362880, -1/39916800)

# For |x| up to log(2)/2.
expLimit = 87
expSeries(x) = series(x, 1, 1, 1/2, 1/6, 1/24, 1/120, 1/720, 1/5040)

# For |x| up to 0.172.
atanhSeries(x) = x * series(x^2, 1, 1/3, 1/5, 1/7, 1/9)

negligible = 2^-70
