/** The window's live run. */
import { z } from 'zod';
import type { LiveCommands } from '../../core/bridge/live';
import type { Watch } from '../../core/live';
import { isWatch } from '../../core/models';
import { childOf } from '../../core/schema/tree';
import type { Engine } from '../../engine/schedule/engine';
import type { LiveRun } from '../../engine/schedule/live';
import { ARGUMENT, type Service } from '../bridge';
import type { Documents } from '../documents';

const { none, device, count } = ARGUMENT;

const controls = z.tuple([
  z
    .strictObject({
      experiment: z.json(),
      device,
      watch: z.custom<Watch>(isWatch),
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
