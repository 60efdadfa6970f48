/** Writes a cell's equations as lines of text, with the values that the experiment gives. */
import { isObject, type Json } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';

const POWERS = ['', '', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸'];

const entriesOf = (value: Json | undefined) => Object.entries(isObject(value) ? value : {});

/** A value that differs between cells is written as its symbol. */
function term(value: Json | undefined, symbol: string): string {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' ? (/^\w+$/.test(value) ? value : `(${value})`) : symbol;
}

function gateLines(name: string, gate: Json | undefined): string[] {
  const [alpha, beta, inf, tau] = ['alpha', 'beta', 'inf', 'tau'].map(
    (key) => childOf(gate, key) as string | number | undefined,
  );
  const transitions = entriesOf(childOf(gate, 'transitions')).flatMap(([, each]) => {
    const [from, to, forward, backward] = ['from', 'to', 'alpha', 'beta'].map(
      (key) => childOf(each, key) as string | number,
    );
    return [`  ${from} → ${to}: ${forward}`, `  ${to} → ${from}: ${backward}`];
  });
  if (transitions.length > 0) return [`${name} = ${(childOf(gate, 'open') as string[]).join(' + ')}`, ...transitions];
  const instant = childOf(gate, 'instant') === true;
  if (alpha !== undefined)
    return [
      instant ? `${name} = α/(α + β)` : `d${name}/dt = α(1 − ${name}) − β ${name}`,
      `  α = ${alpha}`,
      `  β = ${String(beta)}`,
    ];
  if (instant) return [`${name} = ${String(inf)}`];
  return [`d${name}/dt = (${name}∞ − ${name})/τ`, `  ${name}∞ = ${String(inf)}`, `  τ = ${String(tau)}`];
}

function channelLines(name: string, channel: Json | undefined): string[] {
  const at = (key: string) => childOf(channel, key);
  const gates = entriesOf(at('gates'));
  const factors = [
    term(at('gmax'), 'g'),
    ...(at('block') === 0 ? [] : [`(1 − ${term(at('block'), 'block')})`]),
    ...gates.map(([gate, value]) => gate + (POWERS.at(Number(childOf(value, 'power'))) ?? '')),
    `(v − ${term(at('reversal'), 'E')})`.replace('− -', '+ '),
  ];
  return [
    `I_${name} = ${factors.join(' ')}`,
    ...(at('nernst') ? ['E = RT/zF log(outside/inside)'] : []),
    ...gates.flatMap(([gate, value]) => gateLines(gate, value)),
    ...(at('q10') === 1 || gates.length === 0
      ? []
      : [`rates × ${term(at('q10'), 'Q10')}^((T − ${term(at('q10Temperature'), 'T0')})/10)`]),
  ];
}

/** Gives a group of lines for the membrane, for each channel, and for the calcium pool. */
export function equationsOf(cell: Json | undefined): string[][] {
  const channels = entriesOf(childOf(cell, 'channels'));
  const mechanisms = entriesOf(childOf(cell, 'mechanisms'));
  const pool = childOf(cell, 'calcium');
  const axial = childOf(cell, 'morphology') ? ' + I_axial' : '';
  const gain = childOf(pool, 'depth') === undefined ? term(childOf(pool, 'gain'), 'gain') : '1/(2F depth)';
  const carried = channels.filter(([, channel]) => childOf(channel, 'calcium')).map(([name]) => ` − ${gain} I_${name}`);
  return [
    [`C dv/dt = I${axial}${[...channels, ...mechanisms].map(([name]) => ` − I_${name}`).join('')}`],
    ...channels.map(([name, channel]) => channelLines(name, channel)),
    ...mechanisms.map(([name, entry]) => [`I_${name} as in ${childOf(entry, 'file') as string}`]),
    ...(pool
      ? [
          [
            `dca/dt = (${term(childOf(pool, 'rest'), 'rest')} − ca)/${term(childOf(pool, 'tau'), 'τ')}${carried.join('')}`,
          ],
        ]
      : []),
  ];
}
