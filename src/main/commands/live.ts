/** The window's live run. */
import { z } from 'zod';
import type { LiveCommands } from '../../core/bridge/live';
import { WAVE_FIELDS } from '../../core/messages';
import { childOf } from '../../core/schema/tree';
import type { Engine } from '../../engine/schedule/engine';
import type { LiveRun } from '../../engine/schedule/live';
import { ARGUMENT, type Service } from '../bridge';
import type { Documents } from '../documents';

const { none, name, device, count } = ARGUMENT;
const span = z.number().positive();
const watch = z.discriminatedUnion('model', [
  z.strictObject({
    model: z.literal('neuron'),
    population: name,
    cell: count,
    compartment: count.optional(),
    span: span.max(1e6),
  }),
  z.strictObject({
    model: z.literal('wave'),
    field: z.enum(WAVE_FIELDS),
    slices: z.array(z.number().min(0).max(1)).max(3),
    volume: z.boolean(),
    span,
  }),
]);

const controls = z.tuple([
  z
    .strictObject({
      experiment: z.json(),
      device,
      watch,
      playing: z.boolean(),
      speed: z.number().positive().nullable(),
      repeat: z.boolean(),
      resets: count,
      nudges: count,
      edits: count.optional(),
    })
    .refine((control) => control.watch.model === childOf(control.experiment, 'model')),
]);

export const liveService = (engine: Engine, live: LiveRun, documents: Documents): Service<LiveCommands> => ({
  devices: { takes: none, run: () => engine.devices.list() },
  control: { takes: controls, run: (control) => live.control(control, documents.inputPaths) },
  frameDrawn: { takes: none, run: () => live.frameDrawn() },
});
