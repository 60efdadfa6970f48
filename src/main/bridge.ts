/** The one place that checks messages from the window. */
import type { BrowserWindow } from 'electron';
import { z } from 'zod';
import { CALL_CHANNEL, eventChannel, type Commands, type Events, type Reply } from '../core/bridge';
import { MAX_FILE_BYTES } from '../core/experiment/source';
import { WAVE_FIELDS } from '../core/messages';
import { messageOf } from '../core/problem';
import { PROBLEM_NAMES } from '../core/profile/sizes';
import { childOf } from '../core/schema/tree';
import { PAGE } from './window';

export type Handlers = {
  [Name in keyof Commands]: (
    ...args: Parameters<Commands[Name]>
  ) => ReturnType<Commands[Name]> | Promise<ReturnType<Commands[Name]>>;
};
export type Send = <Name extends keyof Events>(name: Name, payload: Events[Name]) => void;

const MAX_TRACE_BYTES = 2 ** 26;

const text = z.string().max(MAX_FILE_BYTES);
const name = z
  .string()
  .max(255)
  .regex(/^[^/\\]+$/);
const device = z.string().regex(/^\w{1,16}$/);
const count = z.int().nonnegative();
const job = z.tuple([z.strictObject({ text, device, name })]);
const none = z.tuple([]);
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

const ARGUMENTS: { [Name in keyof Commands]: z.ZodType<Parameters<Commands[Name]>> } = {
  startingFile: none,
  open: none,
  chooseInput: none,
  save: z.tuple([z.strictObject({ text, name, ask: z.boolean() })]),
  askToSave: z.tuple([name]),
  describeDocument: z.tuple([z.strictObject({ name, edited: z.boolean() })]),
  close: none,
  devices: none,
  control: z.tuple([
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
      })
      .refine((control) => control.watch.model === childOf(control.experiment, 'model')),
  ]),
  frameDrawn: none,
  sweep: job,
  saveSweep: z.tuple([z.strictObject({ name, all: z.boolean() })]),
  exportRun: job,
  cancel: z.tuple([z.enum(['sweep', 'export'])]),
  peaks: z.tuple([z.strictObject({ names: z.array(z.string()), fresh: z.boolean() })]),
  timeSizes: z.tuple([z.enum(PROBLEM_NAMES)]),
  saveProfile: z.tuple([z.strictObject({ kind: z.enum(['trace', 'sizes']), text: z.string().max(MAX_TRACE_BYTES) })]),
};

const commandName = z.enum(Object.keys(ARGUMENTS) as (keyof Commands)[]);

export function serveBridge({ webContents }: BrowserWindow, handlers: Handlers): void {
  webContents.ipc.handle(
    CALL_CHANNEL,
    async ({ senderFrame }, given: unknown, args: unknown): Promise<Reply<unknown>> => {
      if (senderFrame !== webContents.mainFrame || senderFrame.url !== PAGE)
        return { error: 'Refused: the call did not come from the workbench.' };
      const command = commandName.safeParse(given).data;
      const checked = command && ARGUMENTS[command].safeParse(args).data;
      if (!command || !checked) return { error: 'Refused: the call is not one that the bridge knows.' };
      try {
        return { value: await (handlers[command] as (...args: unknown[]) => unknown)(...checked) };
      } catch (error) {
        return { error: messageOf(error) };
      }
    },
  );
}

export function sender(window: BrowserWindow): Send {
  return (event, payload) => {
    if (!window.isDestroyed()) window.webContents.send(eventChannel(event), payload);
  };
}
