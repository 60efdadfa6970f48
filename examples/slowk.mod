TITLE The slow potassium current that makes a cortical cell adapt

COMMENT
Written from the equations of Pospischil et al. (2008), Biol. Cybern. 99:427, which follow Yamada, Koch and Adams (1989).
The rates hold at 36 degC.
ENDCOMMENT

NEURON {
    SUFFIX slowk
    USEION k READ ek WRITE ik
    RANGE gbar, slowest
}

UNITS { (mA) = (milliamp) (mV) = (millivolt) (S) = (siemens) }

PARAMETER {
    gbar = 7e-5 (S/cm2)
    slowest = 1000 (ms) : Scales the time constant.
}

ASSIGNED { v (mV) ek (mV) ik (mA/cm2) }

STATE { p }

INITIAL { p = steady(v) }

BREAKPOINT {
    SOLVE gating METHOD cnexp
    ik = gbar * p * (v - ek)
}

UNITSOFF

DERIVATIVE gating { p' = (steady(v) - p) * (3.3 * exp((v + 35) / 20) + exp(-(v + 35) / 20)) / slowest }

FUNCTION steady(v (mV)) { steady = 1 / (1 + exp(-(v + 35) / 10)) }
