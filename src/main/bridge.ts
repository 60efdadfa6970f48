/** The one place that checks messages from the window. */
import type { BrowserWindow } from 'electron';
import { z } from 'zod';
import { CALL_CHANNEL, eventChannel, type BridgeCommands, type BridgeEvents, type Reply } from '../core/bridge';
import { MAX_FILE_BYTES } from '../core/experiment/source';
import { messageOf } from '../core/problem';
import { PAGE } from './window';

/** For each command, the arguments that it takes and what it does with them. */
export type CommandTable<Api> = {
  [Name in keyof Api]: Api[Name] extends (...args: infer Args) => infer Value
    ? { takes: z.ZodType<Args>; run: (...args: Args) => Value | Promise<Value> }
    : never;
};
export type Send = <Name extends keyof BridgeEvents>(name: Name, payload: BridgeEvents[Name]) => void;

/** The arguments that several commands share. */
export const ARGUMENT = {
  none: z.tuple([]),
  text: z.string().max(MAX_FILE_BYTES),
  name: z
    .string()
    .max(255)
    .regex(/^[^/\\]+$/),
  device: z.string().regex(/^[\w-]{1,24}$/),
  count: z.int().nonnegative(),
};

export function serveBridge({ webContents }: BrowserWindow, commands: CommandTable<BridgeCommands>): void {
  const commandName = z.enum(Object.keys(commands) as (keyof BridgeCommands)[]);
  webContents.ipc.handle(
    CALL_CHANNEL,
    async ({ senderFrame }, given: unknown, args: unknown): Promise<Reply<unknown>> => {
      if (senderFrame !== webContents.mainFrame || senderFrame.url !== PAGE)
        return { error: 'Refused: the call did not come from the workbench.' };
      const command = commandName.safeParse(given).data;
      const checked = command && commands[command].takes.safeParse(args).data;
      if (!command || !checked) return { error: 'Refused: the call is not one that the bridge knows.' };
      try {
        return { value: await (commands[command].run as (...args: unknown[]) => unknown)(...checked) };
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
