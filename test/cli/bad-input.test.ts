import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fileOf, spikewave } from '../support/cli';
import { cells, step } from '../support/experiments';
import { ROOT, scratchPath } from '../support/scratch';

/** Runs what must be refused, and gives the message. */
async function refusal(file, ...flags) {
  const out = scratchPath();
  const { status, stdout, stderr } = await spikewave(['run', file, '--out', out, ...flags]);
  expect({ status, stdout, made: existsSync(out) }).toEqual({ status: 2, stdout: '', made: false });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

test.each([
  ['"dt" 0.01', /^4:8: Syntax error\. Add a colon/],
  ['"temprature": 6', /^4:3: temprature: Unknown key\. Did you mean "temperature"\?/],
  ['"dt": "1 mV"', /^4:3: dt: "1 mV" is a voltage, but this needs a time \(ms\)/],
  ['"temperature": 300', /^4:3: temperature: 300 degC is too large\. The limit is 100 degC/],
  ['"duration": 5', /^4:3: duration: This key stands twice\. Remove one/],
  ['"__proto__": {}', /^4:3: __proto__: Unknown key/],
  ['"sweep": { "duration": [1] }', /^4:27: sweep\.duration\.0: .* ambiguous\. Add the unit, as in "1 s"/],
  ['"sweep": { "seed": { "from": 1, "to": 2, "count": 1e9 } }', /^4:44: sweep\.seed\.count: .* The limit is 1,000,000/],
  ['"probes": { "point": { "target": "a", "variable": "k.n" } }', /^4:15: probes\.point: .* Rename the probe/],
])('%s is refused with its file, line, key and fix', async (line, message) => {
  const file = fileOf(
    `{\n  "model": "neuron", "duration": "0.1 s",\n  "populations": { "a": { "cell": "squid" } },\n  ${line}\n}`,
  );
  const [start, rest] = (await refusal(file)).split(`${file}:`);
  expect([start, rest]).toEqual(['error: ', expect.stringMatching(message)]);
});

test.each([
  ['--set', 'stimuli.drive.amplitude=0.2', /--set: stimuli\.drive\.amplitude: .* as in "0\.2 nA"/],
  ['--set', 'temperature', /--set temperature: Write it as path=value/],
  ['--set', 'temperature=6,3', /--set: temperature: .* decimals with a point/],
  ['--threads', '0', /--threads.* from 1 to/],
  ['--precision', 'f16', /f32, f64/],
  ['--csv', 'tabs', /plain, semicolon/],
  ['--device', 'cpuu', /--device: .* Did you mean "cpu"/],
  ['--froce', '--force', /Did you mean --force/],
])('%s %s is refused', async (flag, value, message) => {
  expect(await refusal(fileOf(cells({ drive: step('0.1 nA') })), flag, value)).toMatch(message);
});

test.each([
  ['a missing file', () => scratchPath('missing.json'), 'no such file'],
  ['a folder', () => ROOT, 'This is a folder'],
  ['an empty file', () => fileOf(''), 'empty'],
  ['a huge file', () => fileOf(' '.repeat(9e6)), 'The limit is 8 MB'],
  ['a file that is no text', () => fileOf(Buffer.from([0x50, 0x4b, 0, 0, 3, 4])), 'Save the file as UTF-8'],
])('%s is refused by name', async (_, make, message) => {
  const file = make();
  const said = await refusal(file);
  expect(said).toContain(`error: ${file}: `);
  expect(said).toContain(message);
});

test('a mistyped command is refused with the right one', async () => {
  expect(await spikewave(['devises'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Did you mean "devices"?'),
  });
});
