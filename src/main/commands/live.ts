/** The window's live run. */
import { z } from 'zod';
import type { LiveCommands } from '../../core/bridge/live';
import type { Watch } from '../../core/live';
import { isWatch } from '../../core/models';
import { childOf } from '../../core/schema/tree';
import { ARGUMENT, type CommandTable } from '../bridge';
import type { Documents } from '../documents';
import type { Machines } from '../machines';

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
      singleSteps: count,
      edits: count.optional(),
    })
    .refine((control) => control.watch.model === childOf(control.experiment, 'model')),
]);

export const liveCommands = (machines: Machines, documents: Documents): CommandTable<LiveCommands> => ({
  devices: { takes: none, run: () => machines.local.call('devices') },
  control: { takes: controls, run: (control) => machines.control(control, documents.inputPaths) },
  frameDrawn: { takes: none, run: () => machines.current.live.frameDrawn() },
});
