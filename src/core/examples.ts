import actionPotential from '../../examples/action-potential.json?raw';
import adaptation from '../../examples/adaptation.json?raw';
import axon from '../../examples/axon.json?raw';
import cobahh from '../../examples/cobahh.json?raw';
import doorway from '../../examples/doorway.json?raw';
import doubleSlit from '../../examples/double-slit.json?raw';
import fiCurve from '../../examples/fi-curve.json?raw';
import focusedArray from '../../examples/focused-array.json?raw';
import interneuronGamma from '../../examples/interneuron-gamma.json?raw';
import layeredEarth from '../../examples/layered-earth.json?raw';
import lens from '../../examples/lens.json?raw';
import noisyThreshold from '../../examples/noisy-threshold.json?raw';
import pipe from '../../examples/pipe.json?raw';
import pulseFollowing from '../../examples/pulse-following.json?raw';
import roomModes from '../../examples/room-modes.json?raw';
import sodiumBlock from '../../examples/sodium-block.json?raw';
import squidPond from '../../examples/squid-pond.json?raw';
import twoCellOscillator from '../../examples/two-cell-oscillator.json?raw';
import voltageClamp from '../../examples/voltage-clamp.json?raw';

export interface Example {
  name: string;
  title: string;
  /** The file's first line of comment. */
  about: string;
  /** Its second: what to try. */
  hint: string;
  text: string;
}

function example(name: string, title: string, text: string): Example {
  const [about, hint] = text.split(/\r?\n/).map((line) => line.replace('// ', ''));
  return { name, title, about, hint, text };
}

export const EXAMPLE_GROUPS = {
  Neurons: [
    example('squid-pond', 'Squid pond', squidPond),
    example('action-potential', 'Action potential', actionPotential),
    example('fi-curve', 'f-I curve', fiCurve),
    example('noisy-threshold', 'Noisy threshold', noisyThreshold),
    example('pulse-following', 'Pulse following', pulseFollowing),
    example('sodium-block', 'Sodium block', sodiumBlock),
    example('voltage-clamp', 'Voltage clamp', voltageClamp),
    example('adaptation', 'Adaptation', adaptation),
    example('axon', 'Axon', axon),
  ],
  Networks: [
    example('two-cell-oscillator', 'Two-cell oscillator', twoCellOscillator),
    example('interneuron-gamma', 'Interneuron gamma', interneuronGamma),
    example('cobahh', 'COBAHH benchmark', cobahh),
  ],
  Waves: [
    example('double-slit', 'Double slit', doubleSlit),
    example('lens', 'Lens', lens),
    example('focused-array', 'Focused array', focusedArray),
    example('layered-earth', 'Layered earth', layeredEarth),
    example('pipe', 'Pipe', pipe),
    example('room-modes', 'Room modes', roomModes),
    example('doorway', 'Doorway', doorway),
  ],
};

/** The window opens on the first. */
export const EXAMPLES = Object.values(EXAMPLE_GROUPS).flat();
