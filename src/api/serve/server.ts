/** The serving end. It knows no calls of its own but `cancel`: services bring them. */
import type { Readable, Writable } from 'node:stream';
import { createBirpc } from 'birpc';
import { version } from '../../../package.json';
import type { JobProgress } from '../../core/messages';
import { errorToWire, GREETING, wireChannel } from './wire';

/** Ties one call to its caller. It can be spread into the options of the API's functions. */
export interface CallContext {
  /** Aborts when the client cancels the call, or goes away. */
  signal: AbortSignal;
  onProgress: (progress: JobProgress) => void;
  onWarning: (message: string) => void;
}

export type CallHandlers = Record<string, (context: CallContext, ...args: never[]) => unknown>;

/** Sends the client an event that belongs to no call. */
export type Emit = (event: string, ...args: unknown[]) => void;

export interface Service {
  calls: CallHandlers;
  /** Is called once the client has gone and every call has ended. */
  close?: () => void | Promise<void>;
}

/**
 * Serves one client until `input` ends or `stop` aborts. It then cancels the calls under way, waits for them, and
 * closes the services. It rejects if the client sent something that is not a message.
 */
export async function serveClient(
  input: Readable,
  output: Writable,
  createServices: (emit: Emit) => Service[],
  stop?: AbortSignal,
): Promise<void> {
  const running = new Map<number, { controller: AbortController; ended: Promise<unknown> }>();
  const emit: Emit = (event, ...args) => void client.$callEvent(event, ...args).catch(() => undefined);
  const services = createServices(emit);

  const functions: Record<string, (id: number, ...args: never[]) => unknown> = {
    cancel: (id) => running.get(id)?.controller.abort(),
  };
  for (const [name, handler] of services.flatMap(({ calls }) => Object.entries(calls))) {
    functions[name] = async (id, ...args) => {
      const controller = new AbortController();
      const context: CallContext = {
        signal: controller.signal,
        onProgress: (progress) => emit('progress', id, progress),
        onWarning: (message) => emit('warning', id, message),
      };
      const result = (async () => await handler(context, ...args))();
      running.set(id, { controller, ended: result.catch(() => undefined) });
      return result.finally(() => running.delete(id));
    };
  }

  output.write(`${GREETING}${version}\n`);
  const client = createBirpc<Record<string, (...args: unknown[]) => void>>(functions, {
    ...wireChannel(input, output),
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: errorToWire(message.e) } : message),
    // A result that cannot be sent is answered by that error.
    onGeneralError: () => true,
    timeout: -1,
  });

  try {
    await new Promise<unknown>((resolve, reject) => {
      input.on('end', resolve).on('close', resolve).on('error', reject);
      output.on('error', resolve);
      stop?.addEventListener('abort', resolve);
    });
  } finally {
    input.destroy();
    // Calls that came with the last bytes start first, so that they are cancelled too.
    await new Promise(setImmediate);
    for (const { controller } of running.values()) controller.abort();
    await Promise.all([...running.values()].map(({ ended }) => ended));
    for (const service of services) await service.close?.();
  }
}
