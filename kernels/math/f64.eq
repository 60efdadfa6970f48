# Series that are just long enough for float64.

exprelrSeriesLimit = 0.1
exprelrSeries(x) = series(x^2, 1, 1/12, -1/720, 1/30240, -1/1209600) - x / 2

# For |x| up to pi/2.
sinSeries(x) = x * series(x^2, 1, -1/6, 1/120, -1/5040, 1/362880, -1/39916800, 1/6227020800, -1/1307674368000, 1/355687428096000, -1/121645100408832000)

# For |x| up to log(2)/2.
expLimit = 700
expSeries(x) = series(x, 1, 1, 1/2, 1/6, 1/24, 1/120, 1/720, 1/5040, 1/40320, 1/362880, 1/3628800, 1/39916800, 1/479001600)

# For |x| up to 0.172.
atanhSeries(x) = x * series(x^2, 1, 1/3, 1/5, 1/7, 1/9, 1/11, 1/13, 1/15, 1/17, 1/19)

negligible = 2^-400
