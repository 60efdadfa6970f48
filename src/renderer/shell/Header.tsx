import { Activity, Download, FolderOpen, Save } from 'lucide-react';
import { useDocument } from '../state/document';
import { useExport } from '../state/files';
import { useFeed, useLive } from '../state/live';
import { Button, Select } from '../ui/controls';
import { runCommand } from './commands';

function DevicePicker() {
  const device = useLive((state) => state.device);
  const devices = useFeed((state) => state.devices);
  const options = devices.map(
    ({ id, kind, name, software }) => [id, `${software ? 'Software GPU' : kind.toUpperCase()}: ${name}`] as const,
  );
  const several = devices.some(({ kind, software }) => kind === 'gpu' && !software);
  return (
    <label className="device">
      Device
      <Select
        label="Device"
        value={device}
        options={[['auto', 'Automatic'], ...(several ? [['all', 'All devices'] as const] : []), ...options]}
        onChange={(id) => useLive.setState({ device: id })}
      />
    </label>
  );
}

export function Header() {
  const name = useDocument((state) => state.name);
  const edited = useDocument(({ text, savedText }) => text !== savedText);
  const exporting = useExport(({ progress }) => progress !== undefined);
  return (
    <header className="header">
      <span className="brand">
        <Activity size={18} aria-hidden /> Spikewave
      </span>
      <Button icon={FolderOpen} onClick={() => runCommand('open')}>
        Open…
      </Button>
      <Button icon={Save} onClick={() => runCommand('save')}>
        Save
      </Button>
      <Button
        icon={Download}
        disabled={exporting}
        title="Run these settings from time 0, and write the results as CSV"
        onClick={() => runCommand('export')}
      >
        Export CSV…
      </Button>
      <span className="document">
        {name}
        {edited && <span className="muted"> · edited</span>}
      </span>
      <DevicePicker />
    </header>
  );
}
