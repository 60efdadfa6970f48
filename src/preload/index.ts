import { contextBridge, ipcRenderer, webUtils } from 'electron';
import { CALL_CHANNEL, eventChannel, type Bridge } from '../core/bridge';
import { DROP_CHANNEL } from '../core/bridge/documents';

const bridge: Bridge = {
  call: (name, ...args) => ipcRenderer.invoke(CALL_CHANNEL, name, args),
  on(name, listener) {
    ipcRenderer.on(eventChannel(name), (_, payload: Parameters<typeof listener>[0]) => listener(payload));
  },
};

contextBridge.exposeInMainWorld('spikewave', bridge);

// The paths of dropped files go past the page, which can neither see them nor make them up.
window.addEventListener('drop', (event) => {
  const files = [...(event.dataTransfer?.files ?? [])];
  if (!event.isTrusted || files.length === 0) return;
  event.preventDefault();
  ipcRenderer.send(DROP_CHANNEL, files.map((file) => webUtils.getPathForFile(file)).filter(Boolean));
});
