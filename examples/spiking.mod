TITLE The sodium and potassium currents of a cortical spike

COMMENT
Written from the equations of Pospischil et al. (2008), Biol. Cybern. 99:427, which follow Traub and Miles (1991).
The rates hold at 36 degC.
ENDCOMMENT

NEURON {
    SUFFIX spiking
    USEION na READ ena WRITE ina
    USEION k READ ek WRITE ik
    RANGE gna, gk, shift
}

UNITS { (mA) = (milliamp) (mV) = (millivolt) (S) = (siemens) }

PARAMETER {
    gna = 0.05 (S/cm2)
    gk = 0.005 (S/cm2)
    shift = -63 (mV) : Moves the threshold.
}

ASSIGNED { v (mV) ena (mV) ek (mV) ina (mA/cm2) ik (mA/cm2) am (/ms) bm (/ms) ah (/ms) bh (/ms) an (/ms) bn (/ms) }

STATE { m h n }

INITIAL {
    rates(v - shift)
    m = am / (am + bm)
    h = ah / (ah + bh)
    n = an / (an + bn)
}

BREAKPOINT {
    SOLVE gating METHOD cnexp
    ina = gna * m^3 * h * (v - ena)
    ik = gk * n^4 * (v - ek)
}

DERIVATIVE gating {
    rates(v - shift)
    m' = am * (1 - m) - bm * m
    h' = ah * (1 - h) - bh * h
    n' = an * (1 - n) - bn * n
}

UNITSOFF

PROCEDURE rates(u (mV)) {
    am = 1.28 * rising((13 - u) / 4)
    bm = 1.4 * rising((u - 40) / 5)
    ah = 0.128 * exp((17 - u) / 18)
    bh = 4 / (1 + exp((40 - u) / 5))
    an = 0.16 * rising((15 - u) / 5)
    bn = 0.5 * exp((10 - u) / 40)
}

FUNCTION rising(x) {
    if (fabs(x) < 1e-6) { rising = 1 - x / 2 } else { rising = x / (exp(x) - 1) }
}
