import { Costs } from './estimate/costs';
import { Devices, type DeviceOptions } from './devices/devices';

/** Holds what jobs and live runs share: the machine's devices, and their measured costs. */
export class Engine {
  readonly devices: Devices;
  readonly costs: Costs;

  constructor(options: DeviceOptions) {
    this.devices = new Devices(options);
    this.costs = new Costs(this.devices);
  }

  /** Ends every thread and process. */
  close(): void {
    this.devices.close();
  }
}
