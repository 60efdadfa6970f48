/** The calling end, for a program that has started `spikewave serve --stdio`, here or through ssh. */
import type { Readable, Writable } from 'node:stream';
import { createBirpc } from 'birpc';
import { version } from '../../../package.json';
import type { JobProgress } from '../../core/messages';
import type { CallContext, CallHandlers } from './server';
import { errorFromWire, GREETING, wireChannel, type WireError } from './wire';

/** How much a login shell may print before the greeting. */
const MAX_BANNER_BYTES = 2 ** 20;

/** The link ended, or carried something that is not the protocol. */
export class LinkError extends Error {
  override name = 'LinkError';
}

export class VersionError extends Error {
  override name = 'VersionError';
  constructor(readonly serverVersion: string) {
    super(`The server is Spikewave ${serverVersion}, and this is ${version}. Both must have the same version.`);
  }
}

type ArgumentsOf<Handler> = Handler extends (context: CallContext, ...args: infer Args) => unknown ? Args : never;

export interface ServeClient<Calls extends CallHandlers> {
  /** After `signal` aborts, it rejects with the signal's reason once the server has stopped the work. */
  call<Name extends keyof Calls & string>(
    name: Name,
    args: ArgumentsOf<Calls[Name]>,
    context?: Partial<CallContext>,
  ): Promise<Awaited<ReturnType<Calls[Name]>>>;
  /** Gives the cause once the link has ended. Calls fail with it from then on. */
  closed: Promise<LinkError>;
  /** Closes the server's input, which ends it. */
  close(): void;
}

/** Reads past any banner and through the greeting, and gives the server's version. */
async function readGreeting(input: Readable): Promise<string> {
  let text = '';
  for await (const chunk of input.iterator({ destroyOnReturn: false })) {
    text += (chunk as Buffer).toString('latin1');
    const start = text.indexOf(GREETING);
    const end = start < 0 ? -1 : text.indexOf('\n', start);
    if (end >= 0) {
      input.unshift(Buffer.from(text.slice(end + 1), 'latin1'));
      return text.slice(start + GREETING.length, end);
    }
    if (text.length > MAX_BANNER_BYTES) break;
  }
  throw new LinkError('The server sent no greeting.');
}

/**
 * Waits for the server's greeting, and rejects with a VersionError if it is of another version. `input` is the
 * server's stdout and `output` its stdin. `events` has a listener for each event that a service emits.
 */
export async function connect<Calls extends CallHandlers>(
  input: Readable,
  output: Writable,
  events: object = {},
): Promise<ServeClient<Calls>> {
  // A server that has gone also ends `input`, which reports it.
  output.on('error', () => undefined);
  const serverVersion = await readGreeting(input);
  if (serverVersion !== version) throw new VersionError(serverVersion);

  const running = new Map<number, Partial<CallContext>>();
  let lastId = 0;
  let cause: LinkError | undefined;
  const server = createBirpc<Record<string, (...args: unknown[]) => unknown>>(
    {
      ...events,
      progress: (id: number, progress: JobProgress) => running.get(id)?.onProgress?.(progress),
      warning: (id: number, message: string) => running.get(id)?.onWarning?.(message),
    },
    {
      ...wireChannel(input, output),
      deserialize: (message: { e?: WireError }) => (message.e ? { ...message, e: errorFromWire(message.e) } : message),
      timeout: -1,
    },
  );
  const closed = new Promise<LinkError>((resolve) => {
    const end = (error?: Error): void => {
      cause ??= new LinkError(error ? `The link failed: ${error.message}` : 'The link was closed.');
      void server.$rejectPendingCalls(({ reject }) => reject(cause));
      resolve(cause);
    };
    input.on('error', end).on('close', () => end());
    if (input.destroyed) end();
  });

  return {
    async call(name, args, context = {}) {
      const { signal } = context;
      signal?.throwIfAborted();
      if (cause) throw cause;
      const id = ++lastId;
      const cancel = (): void => void server.$callEvent('cancel', id);
      running.set(id, context);
      signal?.addEventListener('abort', cancel);
      try {
        return (await server.$call(name, id, ...args)) as never;
      } catch (error) {
        throw signal?.aborted && (error as Error).name === 'AbortError' ? signal.reason : error;
      } finally {
        running.delete(id);
        signal?.removeEventListener('abort', cancel);
      }
    },
    closed,
    close() {
      output.end();
      input.destroy();
    },
  };
}
