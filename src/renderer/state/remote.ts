/** The remote machine, if there is one, and what the live run does when its link comes and goes. */
import { create } from 'zustand';
import { isRemote, type RemoteStatus } from '../../core/bridge/remote';
import { call, on } from './bridge';
import { useFeed, useLive } from './live';
import { notifyOnError } from './notices';

export const useRemote = create<{ status: RemoteStatus | null }>(() => ({ status: null }));

/** Calls `listener` each time that a link has come about. */
export function onConnected(listener: () => void): void {
  useRemote.subscribe((now, before) => {
    if (now.status?.state === 'connected' && before.status?.state !== 'connected') listener();
  });
}

/** The live run was playing when its link dropped. */
let interrupted = false;

/** Starts the live run from time 0 on a device. */
export function restartOn(device: string): void {
  useFeed.setState({ trouble: undefined });
  useLive.setState(({ playing, resets }) => ({ device, playing: playing || interrupted, resets: resets + 1 }));
  interrupted = false;
}

on('remoteChanged', (status) => {
  const { device, playing } = useLive.getState();
  if (useRemote.getState().status?.state === 'connected')
    interrupted = playing && isRemote(device) && status?.state !== 'connected';
  useRemote.setState({ status });
  if (!status && isRemote(device)) restartOn('auto');
});
onConnected(() => {
  const { device } = useLive.getState();
  if (isRemote(device)) restartOn(device);
});
notifyOnError(call('remoteStatus').then((status) => useRemote.setState({ status })));
