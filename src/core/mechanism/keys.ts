/** The limits and the kinds of key that mechanisms and cells share. */

/** The default time step, in ms. It keeps a squid cell's spikes within 0.005 ms of the exact ones over 100 ms. */
export const LARGEST_STEP = 0.01;
/** A cell whose voltage passes this many mV, either way, has diverged. */
export const VOLTAGE_BOUND = 1000;
/**
 * Rates are capped at this many per ms. Such a gate settles within any step, and a much faster one would overflow
 * float32 in its update.
 */
export const MAX_RATE = 1e25;

export const FARADAY = 96485.33212;
export const GAS_CONSTANT = 8.314462618;

export const perCell = { type: 'number', varies: true } as const;
/** A value of the membrane, which may also be a formula in `distance` and `diameter`. */
export const graded = { ...perCell, graded: true } as const;
export const voltage = { ...perCell, units: ['mV'], min: -500, max: 500, usual: [-100, 60] } as const;
export const current = { ...perCell, units: ['uA/cm2', 'nA'], min: -1e30, max: 1e30, usual: [-10, 50] } as const;
export const time = { ...perCell, units: ['ms'], min: 0, max: 1e12 } as const;
export const celsius = { type: 'number', units: ['degC'], min: -50, max: 100, default: 6.3 } as const;
export const length = { type: 'number', units: ['um'], min: 1e-3, max: 1e8 } as const;
export const concentration = { ...perCell, units: ['mM'], min: 0, max: 1e6 } as const;
export const conductance = { ...perCell, units: ['nS'], min: 0, max: 1e9, usual: [0, 20] } as const;
export const share = { type: 'number', units: [''], min: 0, max: 1, usual: [0, 1] } as const;
