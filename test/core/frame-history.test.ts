import { expect, test } from 'vitest';
import { MOST_BYTES, MOST_FRAMES, FrameHistory } from '../../src/renderer/state/frame-history';

const frame = (step, values, playing = true) => ({ step, steps: 1e6, dt: 1, playing, view: { parts: [{ values }] } });

function stepsKept(count, values, { apart = 50, playing = true } = {}) {
  const past = new FrameHistory();
  for (let step = 0; step < count; step++) past.add(frame(step, values, playing), step * apart);
  return past.frames.map(({ step }) => step);
}

test('the recent frames stay within their memory and their count, and end with the present', () => {
  const large = stepsKept(500, new Uint8Array(2 ** 20));
  expect([large.length, large.at(-1)]).toEqual([MOST_BYTES / 2 ** 20, 499]);
  expect(stepsKept(3000, new Uint8Array(1))).toHaveLength(MOST_FRAMES);
});

test('frames are thinned while the run plays, but single steps are all kept', () => {
  expect(stepsKept(11, [], { apart: 16 })).toEqual([0, 3, 6, 9, 10]);
  expect(stepsKept(4, [], { apart: 16, playing: false })).toEqual([0, 1, 2, 3]);
});
