import type { Population } from './schema';

export interface Variable {
  name: string;
  kind: 'voltage' | 'gate' | 'conductance' | 'current';
  unit: string;
}

/** Everything that a probe can record in a population. */
export function variablesOf({ cell }: Population): Variable[] {
  const ofChannels = [...cell.channels].flatMap(([channel, { gates }]): Variable[] => [
    ...[...gates.keys()].map((gate): Variable => ({ name: `${channel}.${gate}`, kind: 'gate', unit: '' })),
    { name: `${channel}.g`, kind: 'conductance', unit: 'mS/cm2' },
    { name: `${channel}.i`, kind: 'current', unit: 'uA/cm2' },
  ]);
  return [
    { name: 'v', kind: 'voltage', unit: 'mV' },
    ...ofChannels,
    { name: 'stimulus', kind: 'current', unit: 'uA/cm2' },
  ];
}
