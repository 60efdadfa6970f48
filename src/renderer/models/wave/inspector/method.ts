/** The switch between finite differences and discontinuous Galerkin. */
import { formatQuantity } from '../../../../core/format';
import { describeProblem, InputError } from '../../../../core/problem';
import type { JsonObject } from '../../../../core/schema/fields';
import { valueAt } from '../../../../core/schema/tree';
import { switchMethod } from '../../../../core/wave/switch-method';
import { edit, useDocument } from '../../../state/document';
import { notify } from '../../../state/notices';

/** The values before and after the last switch. While those after it stand, switching back restores those before. */
let last: { generation: number; before: JsonObject; after: string } | undefined;

const writtenAt = (paths: string[]): JsonObject =>
  Object.fromEntries(paths.map((path) => [path, valueAt(useDocument.getState().json, path)]));

/** The values that a switch sets, and those that they are computed from, as one string. */
const stateOf = (edits: JsonObject): string =>
  JSON.stringify(writtenAt([...Object.keys(edits), 'grid', 'changes', 'sampleInterval']));

function tryEdits(edits: JsonObject): boolean {
  const { generation } = useDocument.getState();
  const before = writtenAt(Object.keys(edits));
  if (!edit('method', edits.method, edits)) return false;
  last = { generation, before, after: stateOf(before) };
  return true;
}

export function switchToOtherMethod(): void {
  const { generation, single } = useDocument.getState();
  if (last?.generation === generation && last.after === stateOf(last.before) && tryEdits(last.before)) return;
  try {
    const { edits, grown } = switchMethod(single);
    if (!tryEdits(edits))
      notify(`The method was not changed. ${useDocument.getState().refusal?.message ?? ''}`, 'error');
    else if (grown)
      notify(
        `The grid has grown to ${grown.map((length) => formatQuantity(length, 'm', 4)).join(' × ')}, to hold whole elements.`,
      );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [{ path, message }] = error.problems;
    notify(`The method was not changed. ${describeProblem({ path, message })}`, 'error');
  }
}
