import { REMOTE } from '../../core/bridge/remote';
import type { DeviceInfo } from '../../core/messages';
import { showDialog } from '../state/layout';
import { useFeed, useLive } from '../state/live';
import { useRemote } from '../state/remote';

/** The value of the entry that opens the dialog. No device has this id. */
const SSH = 'ssh…';

/** A closed menu shows no group's name, so the entries of a remote machine start with its host. */
function DeviceOptions({ devices, host }: { devices: DeviceInfo[]; host?: string }) {
  const prefix = host ? REMOTE : '';
  const hasCard = devices.some(({ kind, software }) => kind === 'gpu' && !software);
  const options = [
    [`${prefix}auto`, 'Automatic'],
    ...(hasCard ? [[`${prefix}all`, 'All devices']] : []),
    ...devices.map(({ id, kind, name, software }) => [
      id,
      `${software ? 'Software GPU' : kind.toUpperCase()}: ${name}`,
    ]),
  ];
  return options.map(([id, text]) => (
    <option key={id} value={id}>
      {host ? `${host} · ${text}` : text}
    </option>
  ));
}

export function DevicePicker() {
  const device = useLive((state) => state.device);
  const devices = useFeed((state) => state.devices);
  const host = useRemote(({ status }) => status?.host);
  const remoteDevices = useRemote(({ status }) => status?.devices);
  return (
    <label className="device">
      Device
      <select
        aria-label="Device"
        value={device}
        onChange={({ target: { value } }) =>
          value === SSH ? showDialog('remote') : useLive.setState({ device: value })
        }
      >
        <optgroup label="This computer">
          <DeviceOptions devices={devices} />
        </optgroup>
        <optgroup label="Over ssh">
          {remoteDevices?.length ? <DeviceOptions devices={remoteDevices} host={host} /> : null}
          <option value={SSH}>{host ? 'Change or disconnect the host…' : 'Connect to a host…'}</option>
        </optgroup>
      </select>
    </label>
  );
}
