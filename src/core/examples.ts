import actionPotential from '../../examples/action-potential.json?raw';
import fiCurve from '../../examples/fi-curve.json?raw';
import noisyThreshold from '../../examples/noisy-threshold.json?raw';
import pulseFollowing from '../../examples/pulse-following.json?raw';
import sodiumBlock from '../../examples/sodium-block.json?raw';
import squidPond from '../../examples/squid-pond.json?raw';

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

/** The window opens on the first. */
export const EXAMPLES = [
  example('squid-pond', 'Squid pond', squidPond),
  example('action-potential', 'Action potential', actionPotential),
  example('fi-curve', 'f-I curve', fiCurve),
  example('noisy-threshold', 'Noisy threshold', noisyThreshold),
  example('pulse-following', 'Pulse following', pulseFollowing),
  example('sodium-block', 'Sodium block', sodiumBlock),
];
