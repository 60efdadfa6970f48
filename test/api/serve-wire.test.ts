import { PassThrough } from 'node:stream';
import { once } from 'node:events';
import { expect, test, vi } from 'vitest';
import { connect } from '../../src/api/serve/client';
import { serveClient } from '../../src/api/serve/server';
import { GREETING, MAX_FRAME_BYTES } from '../../src/api/serve/wire';
import { InputError, refuse } from '../../src/core/problem';

const calls = {
  echo: (_, value) => value,
  refuse: () => refuse('dt', 'It is too long.'),
  huge: () => 'x'.repeat(MAX_FRAME_BYTES),
  async wait({ signal, onProgress, onWarning }) {
    onWarning('Mind the step.');
    onProgress({ phase: 'solving', share: 0.5, rate: 1 });
    await once(signal, 'abort');
    throw signal.reason;
  },
};

async function linked(banner = '') {
  const toServer = new PassThrough();
  const toClient = new PassThrough();
  const close = vi.fn();
  toClient.write(banner);
  const served = serveClient(toServer, toClient, () => [{ calls, close }]);
  return { client: await connect(toClient, toServer), served, close, toServer, toClient };
}

test('a client finds the greeting after a banner, and arrays come back bit for bit', async () => {
  const { client } = await linked('Welcome to spikewave-serve 9.9\nLast login: ÿ');
  const value = {
    text: 'µm',
    nothing: [null, undefined],
    seed: 2 ** 40,
    arrays: [Float64Array.of(NaN, -0, 1e-310), new Uint8Array(0), Int32Array.of(1, -2, 3).subarray(1)],
  };
  expect(await client.call('echo', [value])).toEqual(value);
});

test('an array may be larger than a frame, and the rest of a message may not', async () => {
  const { client } = await linked();
  const field = new Uint32Array(MAX_FRAME_BYTES / 4 + 3).map((_, i) => i);
  const back = await client.call('echo', [field]);
  expect(Buffer.from(back.buffer).equals(Buffer.from(field.buffer))).toBe(true);
  await expect(client.call('huge', [])).rejects.toThrow('64 MiB');
  await expect(client.call('echo', [calls.huge()])).rejects.toThrow('64 MiB');
  expect(await client.call('echo', [1])).toBe(1);
});

test('an error keeps its type and problems', async () => {
  const { client } = await linked();
  const error = await client.call('refuse', []).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.problems).toEqual([{ path: 'dt', message: 'It is too long.' }]);
  await expect(client.call('unknown', [])).rejects.toThrow('not found');
});

test('cancelling ends one call, and the end of the input ends the rest before the services close', async () => {
  const { client, served, close, toServer } = await linked();
  const controller = new AbortController();
  const onWarning = vi.fn();
  const other = client.call('wait', []).catch((error) => error.name);
  const onProgress = () => controller.abort(new Error('Enough.'));
  await expect(client.call('wait', [], { signal: controller.signal, onProgress, onWarning })).rejects.toThrow('Enough');
  expect(onWarning.mock.calls).toEqual([['Mind the step.']]);
  expect(await Promise.race([other, client.call('echo', ['running'])])).toBe('running');
  expect(close).not.toHaveBeenCalled();
  toServer.end();
  await served;
  expect(await other).toBe('AbortError');
  expect(close).toHaveBeenCalledOnce();
});

test('a frame over the limit ends the server at once', async () => {
  const { served, toServer, close } = await linked();
  toServer.write('this is text');
  await expect(served).rejects.toThrow('is not allowed');
  expect(close).toHaveBeenCalledOnce();
});

test('calls fail when the link ends', async () => {
  const { client, toClient } = await linked();
  const waiting = client.call('wait', []);
  toClient.destroy();
  await expect(waiting).rejects.toMatchObject({ name: 'LinkError' });
  await expect(client.call('echo', [1])).rejects.toBe(await client.closed);
});

test('a server of another version, or with no greeting, is refused', async () => {
  const greeted = (text) => connect(new PassThrough().end(text), new PassThrough());
  await expect(greeted(`${GREETING}0.0.1\n`)).rejects.toMatchObject({ name: 'VersionError', serverVersion: '0.0.1' });
  await expect(greeted('sh: spikewave: not found\n')).rejects.toThrow('no greeting');
});
