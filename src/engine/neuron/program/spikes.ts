/** Detects, counts and measures spikes after a step, and detects divergence. */
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { Node } from '../../compiler/graph';
import type { LaneGraph, Updates } from './lane';
import { lowPartOf } from './state';

/** The event code of a cell that has just diverged. A spike's code is the fraction of the step at which it falls. */
export const DIVERGED = -1;

export interface DetectedEvents {
  updates: Updates;
  /** The event code, or 0 where there is nothing to log. */
  code: Node;
  /** The fraction of the step at which a spike leaves for other cells, or 0. */
  sent: Node;
}

/** Says whether a step from `before` to `v` crossed the threshold, or ended past `bound`. */
export function mayHaveEvent(lane: LaneGraph, bound: number, before = lane.state('before'), v = lane.state('v')): Node {
  const { call } = lane;
  if (!lane.zone.detectsSpikes) return call('beyond', v, bound);
  const threshold = lane.slot('threshold');
  const needed = call('either', call('crossed', before, v, threshold), call('beyond', v, bound));
  return lane.zone.measuresShape ? call('either', needed, call('crossed', v, before, threshold)) : needed;
}

/** Sets state variables where a condition holds, over what `updates` has so far. */
function setWhere(
  { call, state }: LaneGraph,
  updates: Updates,
  condition: Node,
  values: Record<string, Node | number>,
): void {
  for (const [name, value] of Object.entries(values))
    updates.set(name, call('when', condition, value, updates.get(name) ?? state(name)));
}

/** Times are in steps. The intervals' mean and squared deviations are kept by Welford's method. */
function measureTiming(lane: LaneGraph, updates: Updates, counted: Node, part: Node): void {
  const { call, state, slot, step } = lane;
  const latency = call('add', call('since', step, slot('onsetWhole'), slot('onsetPart')), part);
  const isFirst = call('both', call('atMost', state('latency'), 0), call('less', 0, latency));
  setWhere(lane, updates, call('both', counted, isFirst), { latency });
  setWhere(lane, updates, counted, { lastStep: step, lastPart: part });

  const intervals = call('float', state('count'));
  const interval = call('add', call('since', step, state('lastStep'), state('lastPart')), part);
  const mean = call('runningMean', state('isi_mean'), interval, intervals);
  const spread = call('mul', call('sub', interval, state('isi_mean')), call('sub', interval, mean));
  setWhere(lane, updates, call('both', counted, call('less', 0, intervals)), {
    isi_mean: mean,
    isiSquares: call('add', state('isiSquares'), spread),
  });
}

/** A spike is measured as it falls back through the threshold. */
function measureShape(lane: LaneGraph, updates: Updates, counted: Node, part: Node): void {
  const { call, state, step } = lane;
  const v = state('v');
  const fell = call('crossed', v, state('before'), lane.slot('threshold'));
  const shapes = call('add', state('shapes'), 1);
  const meanWith = (name: string, value: Node): Node => call('runningMean', state(name), value, shapes);
  setWhere(lane, updates, counted, { riseStep: step, risePart: part, risen: 1, peak: v });
  setWhere(lane, updates, call('both', fell, call('less', 0, state('risen'))), {
    shapes,
    spike_peak: meanWith('spike_peak', state('peak')),
    spike_height: meanWith('spike_height', call('sub', state('peak'), state('trough'))),
    spike_width: meanWith('spike_width', call('add', call('since', step, state('riseStep'), state('risePart')), part)),
  });
  setWhere(lane, updates, fell, { risen: 0, trough: v });
}

/** Tracks the extremes of the voltage since it last crossed the threshold, for the shape of a spike. */
export function trackExtremes({ call, state, zone }: LaneGraph, updates: Updates): void {
  if (!zone.measuresShape) return;
  updates.set('peak', call('max', state('peak'), state('v')));
  updates.set('trough', call('min', state('trough'), state('v')));
}

export function detectEvents(lane: LaneGraph): DetectedEvents {
  const { call, slot, zone } = lane;
  const [before, v, failed, count] = ['before', 'v', 'failed', 'count'].map(lane.state);
  const diverged = call('beyond', v, VOLTAGE_BOUND);
  const spiked = call('crossed', before, v, slot('threshold'));
  const part = call('crossingPart', before, v, slot('threshold'));
  const counted = call('both', spiked, lane.equation('counted', '', { part }));
  const updates: Updates = new Map();
  setWhere(lane, updates, counted, { count: call('add', count, 1) });
  setWhere(lane, updates, diverged, { failed: 1, v: 0, ...(zone.compensated && { [lowPartOf('v')]: 0 }) });
  if (zone.measuresTiming) measureTiming(lane, updates, counted, part);
  if (zone.measuresShape) measureShape(lane, updates, counted, part);

  const event = (wanted: string, ifDiverged: number): Node => {
    const spike = call('when', spiked, call('mul', part, slot(wanted)), 0);
    return call('when', call('less', 0, failed), 0, call('when', diverged, ifDiverged, spike));
  };
  return { updates, code: event('logged', DIVERGED), sent: event('origin', 0) };
}
