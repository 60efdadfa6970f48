import { expect, test } from 'vitest';
import { folderCycles } from '../../tools/folder-cycles.js';

const importsOf = (...lines) => lines.map((line) => line.split(' '));

test.each([
  ['two files', importsOf('a/x a/y', 'a/y a/x')],
  ['folders, by way of different subfolders', importsOf('s/a/p/1 s/b/q/1', 's/b/r/1 s/a/t/1')],
  ['a folder and a file beside it', importsOf('s/a/1 s/x', 's/x s/a/2')],
  ['three folders, deep down', importsOf('s/m/a/1 s/m/b/1', 's/m/b/2 s/m/c/1', 's/m/c/2 s/m/a/2')],
])('finds a cycle between %s, and names its imports', (_, imports) => {
  expect(folderCycles([['z/1', 'z/2'], ...imports])).toEqual([imports]);
});

test('passes imports that meet again but run one way', () => {
  expect(folderCycles(importsOf('s/a/1 s/b/1', 's/a/2 s/c/1', 's/b/1 s/c/2', 's/c/1 s/c/2'))).toEqual([]);
});
