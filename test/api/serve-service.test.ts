/** The tests in python/ make every call of this service. These are the cases that Python cannot reach. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { connect } from '../../src/api/serve/client';

const CELL = { model: 'neuron', duration: 1, populations: { cells: { cell: 'squid' } } };

test('a handle is forgotten once it is released, even while its call is under way', async () => {
  const server = spawn(process.execPath, ['bin/spikewave.js', 'serve', '--stdio']);
  const client = await connect(server.stdout, server.stdin);
  try {
    await client.call('run', [1, CELL, { device: 'cpu' }]);
    expect((await client.call('table', [1, 'summary'])).status).toEqual({ labels: ['ok'], codes: Int32Array.of(0) });
    await client.call('release', [1]);
    await expect(client.call('table', [1, 'summary'])).rejects.toThrow('These results were released.');

    await Promise.all([client.call('run', [2, CELL, { device: 'cpu' }]), client.call('release', [2])]);
    await expect(client.call('table', [2, 'summary'])).rejects.toThrow('These results were released.');
    await Promise.all([client.call('live', [3, CELL, { device: 'cpu' }]), client.call('release', [3])]);
    await expect(client.call('liveFrame', [3, false])).rejects.toThrow('The live run was stopped.');
  } finally {
    client.close();
  }
  expect(await once(server, 'exit')).toEqual([0, null]);
});
