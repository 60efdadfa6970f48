TITLE The squid axon's currents, from the equations of Hodgkin and Huxley (1952)

NEURON {
    SUFFIX squid
    USEION na READ ena WRITE ina
    USEION k READ ek WRITE ik
    NONSPECIFIC_CURRENT il
    RANGE gna, gk, gl, el
}

PARAMETER {
    gna = 0.12 (S/cm2)
    gk = 0.036 (S/cm2)
    gl = 0.0003 (S/cm2)
    el = -54.3 (mV)
}

ASSIGNED { v (mV) celsius (degC) ena (mV) ek (mV) ina (mA/cm2) ik (mA/cm2) il (mA/cm2) steady[3] tau[3] (ms) }

STATE { m h n }

INITIAL {
    rates(v)
    m = steady[0]
    h = steady[1]
    n = steady[2]
}

BREAKPOINT {
    SOLVE gating METHOD cnexp
    ina = gna * m * m * m * h * (v - ena)
    ik = gk * n * n * n * n * (v - ek)
    il = gl * (v - el)
}

DERIVATIVE gating {
    rates(v)
    m' = (steady[0] - m) / tau[0]
    h' = (steady[1] - h) / tau[1]
    n' = (steady[2] - n) / tau[2]
}

PROCEDURE rates(v (mV)) {
    gate(0, rising(-(v + 40) / 10), 4 * exp(-(v + 65) / 18))
    gate(1, 0.07 * exp(-(v + 65) / 20), 1 / (exp(-(v + 35) / 10) + 1))
    gate(2, 0.1 * rising(-(v + 55) / 10), 0.125 * exp(-(v + 65) / 80))
}

PROCEDURE gate(i, alpha, beta) {
    tau[i] = 1 / (3^((celsius - 6.3) / 10) * (alpha + beta))
    steady[i] = alpha / (alpha + beta)
}

FUNCTION rising(x) {
    if (fabs(x) < 1e-6) { rising = 1 - x / 2 } else { rising = x / (exp(x) - 1) }
}
