import { Ellipsis } from 'lucide-react';
import type { RunInfo } from '../../../core/bridge/runs';
import { Menu, type MenuItem } from '../../plots/Menu';
import { call } from '../../state/bridge';
import { editRun, removeRun, repeatRun, useRenaming } from './actions';
import { saveAll, saveSummary } from './saving';

export function RunMenu({ run }: { run: RunInfo }) {
  const { id, name, kind, state, host } = run;
  const onlyIf = (wanted: boolean, ...items: MenuItem[]): MenuItem[] => (wanted ? items : []);
  const items = [
    { name: 'Rename', run: () => Promise.resolve({ id }).then(useRenaming.setState) },
    ...onlyIf(
      kind === 'library' || state !== 'missing',
      { name: 'Open its experiment', remark: 'In the inspector and the live view', run: () => editRun(id) },
      { name: 'Run again', remark: 'As a new run, on the chosen device', run: () => repeatRun(id) },
    ),
    ...onlyIf(
      state === 'finished',
      { name: 'Export all files…', run: () => saveAll(id) },
      { name: 'Export the summary…', run: () => saveSummary(id) },
    ),
    ...onlyIf(!host, { name: 'Show in the file manager', run: () => call('revealRun', id) }),
    kind === 'folder'
      ? { name: 'Remove from the list', remark: 'The folder stays as it is', run: () => removeRun(run) }
      : { name: host ? `Delete from ${host}…` : 'Move to the trash', run: () => removeRun(run) },
  ];
  return <Menu label={`More for ${name}`} icon={Ellipsis} items={items} />;
}
