import { isObject, type JsonObject } from '../schema/fields';
import { childOf } from '../schema/tree';

/** Cells to start from, written as an experiment would write them. */
export const PRESETS: Record<string, JsonObject> = {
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
  'wang-buzsaki': {
    v0: -64,
    channels: {
      na: {
        gmax: 35,
        reversal: 55,
        gates: {
          m: { power: 3, instant: true, alpha: '0.1*(v+35)/(1-exp(-(v+35)/10))', beta: '4*exp(-(v+60)/18)' },
          h: { power: 1, alpha: '0.35*exp(-(v+58)/20)', beta: '5/(1+exp(-(v+28)/10))' },
        },
      },
      k: {
        gmax: 9,
        reversal: -90,
        gates: {
          n: { power: 4, alpha: '0.05*(v+34)/(1-exp(-(v+34)/10))', beta: '0.625*exp(-(v+44)/80)' },
        },
      },
      leak: { gmax: 0.1, reversal: -65 },
    },
  },
  'traub-miles': {
    area: 20000,
    threshold: -20,
    channels: {
      na: {
        gmax: 100,
        reversal: 50,
        gates: {
          m: { power: 3, alpha: '0.32*(v+50)/(1-exp(-(v+50)/4))', beta: '0.28*(v+23)/(exp((v+23)/5)-1)' },
          h: { power: 1, alpha: '0.128*exp(-(v+46)/18)', beta: '4/(1+exp(-(v+23)/5))' },
        },
      },
      k: {
        gmax: 30,
        reversal: -90,
        gates: {
          n: { power: 4, alpha: '0.032*(v+48)/(1-exp(-(v+48)/5))', beta: '0.5*exp(-(v+53)/40)' },
        },
      },
      leak: { gmax: 0.05, reversal: -60 },
    },
  },
  adapting: {
    v0: -67,
    channels: {
      na: {
        gmax: 100,
        reversal: 50,
        gates: {
          m: { power: 3, alpha: '0.32*(v+54)/(1-exp(-(v+54)/4))', beta: '0.28*(v+27)/(exp((v+27)/5)-1)' },
          h: { power: 1, alpha: '0.128*exp(-(v+50)/18)', beta: '4/(1+exp(-(v+27)/5))' },
        },
      },
      k: {
        gmax: 80,
        reversal: -100,
        gates: {
          n: { power: 4, alpha: '0.032*(v+52)/(1-exp(-(v+52)/5))', beta: '0.5*exp(-(v+57)/40)' },
        },
      },
      cal: {
        gmax: 1,
        reversal: 120,
        calcium: true,
        gates: { m: { power: 1, instant: true, inf: '1/(1+exp(-(v+25)/2.5))' } },
      },
      ahp: {
        gmax: 0.915,
        reversal: -100,
        gates: { q: { power: 1, instant: true, inf: 'ca/(ca+0.001)' } },
      },
      leak: { gmax: 0.2, reversal: -67 },
    },
    calcium: { rest: 0, tau: 80, gain: 2e-6 },
  },
  mrg: {
    morphology: { kind: 'myelinated' },
    v0: -80,
    threshold: -30,
    spikeAt: 0.9,
    capacitance: 2,
    axialResistivity: 70,
    channels: {
      na: {
        gmax: 3000,
        reversal: 50,
        q10: 2.2,
        q10Temperature: 20,
        regions: ['nodes'],
        gates: {
          m: {
            power: 3,
            alpha: '1.86*(v+21.4)/(1-exp(-(v+21.4)/10.3))',
            beta: '0.086*(v+25.7)/(exp((v+25.7)/9.16)-1)',
          },
          h: { power: 1, q10: 2.9, alpha: '0.062*(v+114)/(exp((v+114)/11)-1)', beta: '2.3/(1+exp(-(v+31.8)/13.4))' },
        },
      },
      nap: {
        gmax: 10,
        reversal: 50,
        q10: 2.2,
        q10Temperature: 20,
        regions: ['nodes'],
        gates: {
          p: { power: 3, alpha: '0.01*(v+27)/(1-exp(-(v+27)/10.2))', beta: '0.00025*(v+34)/(exp((v+34)/10)-1)' },
        },
      },
      k: {
        gmax: 80,
        reversal: -90,
        q10: 3,
        q10Temperature: 36,
        regions: ['nodes'],
        gates: { s: { power: 1, alpha: '0.3/(1+exp(-(v+53)/5))', beta: '0.03/(1+exp(-(v+90)))' } },
      },
      leak: { gmax: 0.1, reversal: -80 },
    },
    regions: {
      nodes: { group: 'node', gmax: { leak: 7 }, reversal: { leak: -90 } },
      attachments: { group: 'mysa', gmax: { leak: 1 } },
    },
  },
};

/** The fibre's published rates are meant for this many °C, which an experiment with no temperature therefore takes. */
const FIBRE_TEMPERATURE = 37;

export function withPresetTemperature(raw: JsonObject): JsonObject {
  const cells = Object.values(isObject(raw.populations) ? raw.populations : {}).map((population) =>
    childOf(population, 'cell'),
  );
  const hasFibre = cells.some((cell) => (childOf(cell, 'preset') ?? cell) === 'mrg');
  return hasFibre && raw.temperature === undefined ? { ...raw, temperature: FIBRE_TEMPERATURE } : raw;
}

/** The title, description and source that the inspector shows beside each preset. */
export const PRESET_NOTES: Record<string, { title: string; about: string; source: string }> = {
  squid: {
    title: 'Squid giant axon',
    about: 'The original sodium, potassium and leak currents, at 6.3 °C, with voltages shifted to rest at -65 mV.',
    source: 'Hodgkin and Huxley (1952), J. Physiol. 117:500',
  },
  'wang-buzsaki': {
    title: 'Fast-spiking interneuron',
    about: 'A hippocampal basket cell with instant sodium activation. The rates of h and n include the factor φ = 5.',
    source: 'Wang and Buzsáki (1996), J. Neurosci. 16:6402',
  },
  'traub-miles': {
    title: 'Pyramidal cell',
    about: "Traub and Miles's spiking currents as the COBAHH benchmark has them, with VT = -63 mV.",
    source: 'Brette et al. (2007), J. Comput. Neurosci. 23:349, after Traub and Miles (1991)',
  },
  adapting: {
    title: 'Adapting pyramidal cell',
    about:
      "Each spike lets calcium in, which opens a potassium channel and slows the firing. The paper's calcium is read as µM.",
    source: 'Ermentrout, Pascal and Gutkin (2001), Neural Comput. 13:1285',
  },
  mrg: {
    title: 'Myelinated fibre',
    about:
      'A mammalian motor axon as a double cable, for stimulation by electrodes. The temperature is 37 °C unless you set it.',
    source: 'McIntyre, Richardson and Grill (2002), J. Neurophysiol. 87:995',
  },
};
