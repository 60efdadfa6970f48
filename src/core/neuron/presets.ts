import type { JsonObject } from '../schema/fields';

/** Cells to start from, written as an experiment would write them. */
export const PRESETS: Record<string, JsonObject> = {
  // Hodgkin and Huxley (1952), J. Physiol. 117:500, with voltages shifted to rest at -65 mV.
  squid: {
    channels: {
      na: {
        gmax: 120,
        reversal: 50,
        q10: 3,
        gates: {
          m: { power: 3, alpha: '0.1*(v+40)/(1-exp(-(v+40)/10))', beta: '4*exp(-(v+65)/18)' },
          h: { power: 1, alpha: '0.07*exp(-(v+65)/20)', beta: '1/(1+exp(-(v+35)/10))' },
        },
      },
      k: {
        gmax: 36,
        reversal: -77,
        q10: 3,
        gates: {
          n: { power: 4, alpha: '0.01*(v+55)/(1-exp(-(v+55)/10))', beta: '0.125*exp(-(v+65)/80)' },
        },
      },
      leak: { gmax: 0.3, reversal: -54.3 },
    },
  },
};
