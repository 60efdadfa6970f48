/** The live run. */
import type { DeviceChoice, DeviceInfo } from '../messages';
import type { LiveFrame, LiveControl } from '../live';

export interface LiveCommands {
  devices(): DeviceInfo[];
  control(control: LiveControl): void;
  frameDrawn(): void;
}

export interface LiveEvents {
  frame: LiveFrame;
  choice: DeviceChoice;
  liveFailed: string;
}
