import actionPotential from '../../../examples/action-potential.json?raw';
import adaptation from '../../../examples/adaptation.json?raw';
import axon from '../../../examples/axon.json?raw';
import cobahh from '../../../examples/cobahh.json?raw';
import fibreThreshold from '../../../examples/fibre-threshold.json?raw';
import fiCurve from '../../../examples/fi-curve.json?raw';
import interneuronGamma from '../../../examples/interneuron-gamma.json?raw';
import noisyThreshold from '../../../examples/noisy-threshold.json?raw';
import plasticity from '../../../examples/plasticity.json?raw';
import publishedCell from '../../../examples/published-cell.json?raw';
import pulseFollowing from '../../../examples/pulse-following.json?raw';
import slowPotassium from '../../../examples/slowk.mod?raw';
import sodiumBlock from '../../../examples/sodium-block.json?raw';
import spiking from '../../../examples/spiking.mod?raw';
import squidPond from '../../../examples/squid-pond.json?raw';
import strengthDuration from '../../../examples/strength-duration.json?raw';
import twoCellOscillator from '../../../examples/two-cell-oscillator.json?raw';
import voltageClamp from '../../../examples/voltage-clamp.json?raw';
import type { ExampleFile } from '../experiment/model-module';

export const NEURON_EXAMPLES: Record<string, ExampleFile[]> = {
  Neurons: [
    ['squid-pond', 'Squid pond', squidPond],
    ['action-potential', 'Action potential', actionPotential],
    ['fi-curve', 'f-I curve', fiCurve],
    ['strength-duration', 'Strength-duration curve', strengthDuration],
    ['noisy-threshold', 'Noisy threshold', noisyThreshold],
    ['pulse-following', 'Pulse following', pulseFollowing],
    ['sodium-block', 'Sodium block', sodiumBlock],
    ['voltage-clamp', 'Voltage clamp', voltageClamp],
    ['adaptation', 'Adaptation', adaptation],
    ['axon', 'Axon', axon],
    ['published-cell', 'A cell from NMODL', publishedCell, { 'spiking.mod': spiking, 'slowk.mod': slowPotassium }],
    ['fibre-threshold', 'Fibre and electrode', fibreThreshold],
  ],
  Networks: [
    ['two-cell-oscillator', 'Two-cell oscillator', twoCellOscillator],
    ['plasticity', 'Spike-timing plasticity', plasticity],
    ['interneuron-gamma', 'Interneuron gamma', interneuronGamma],
    ['cobahh', 'COBAHH benchmark', cobahh],
  ],
};
