/** The live run. */
import type { Choice, DeviceInfo, Frame, LiveControl } from '../messages';

export interface LiveCommands {
  devices(): DeviceInfo[];
  control(control: LiveControl): void;
  frameDrawn(): void;
}

export interface LiveEvents {
  frame: Frame;
  choice: Choice;
  liveFailed: string;
}
