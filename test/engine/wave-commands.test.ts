import { expect, test } from 'vitest';
import { CommandList } from '../../src/engine/wave/method/commands';

test('a full command list uploads its records, submits their commands, and begins again', () => {
  const log = [];
  const backend = {
    uniform: () => 'records',
    beginPass: () => ({ end: () => log.push('end') }),
    submit: () => log.push('submit'),
    device: {
      createCommandEncoder: () => ({}),
      queue: { writeBuffer: (_, __, words, from, length) => log.push([...words.slice(from, length)].filter(Boolean)) },
    },
  };
  const commands = new CommandList(backend, 2);
  const uses = [7, 8, 9].map((word) => ({ offset: commands.record([word]), pass: commands.pass }));
  expect(uses.map(({ offset }) => offset)).toEqual([0, 256, 0]);
  expect(uses[2].pass).not.toBe(uses[1].pass);
  commands.end();
  expect(log).toEqual(['end', [7, 8], 'submit', 'end', [9]]);
});
