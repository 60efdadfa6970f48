import { contextBridge, ipcRenderer } from 'electron';
import { CALL_CHANNEL, eventChannel, type Bridge } from '../core/bridge';

const bridge: Bridge = {
  call: (name, ...args) => ipcRenderer.invoke(CALL_CHANNEL, name, args),
  on(name, listener) {
    ipcRenderer.on(eventChannel(name), (_, payload: Parameters<typeof listener>[0]) => listener(payload));
  },
};

contextBridge.exposeInMainWorld('spikewave', bridge);
