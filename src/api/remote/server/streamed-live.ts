/** One window's live run in the daemon. */
import type { LiveControl, LiveFrame } from '../../../core/live';
import type { Engine } from '../../../engine/schedule/engine';
import { LiveRun } from '../../../engine/schedule/live';
import type { InputPaths } from '../../workbench/machine';
import { arrayBytes, packFrame } from '../frame-packing';
import type { EmitToWindow, FrameReceipt } from '../protocol';
import { FramePacer } from './frame-pacer';

export class StreamedLive {
  private readonly run: LiveRun;
  private readonly pacer = new FramePacer();
  /** The run has sent a frame, and sends no other until it is told to. */
  private waiting = false;

  constructor(
    engine: Engine,
    private readonly emit: EmitToWindow,
  ) {
    this.run = new LiveRun(engine, {
      frame: (frame) => this.send(frame),
      choice: (choice) => emit('choice', choice),
      failed: (message) => emit('liveFailed', message),
    });
  }

  control(control: LiveControl, paths: InputPaths): void {
    this.run.control(control, paths);
  }

  drawn(receipt: FrameReceipt): void {
    this.pacer.drawn(receipt, performance.now());
    this.askForFrame();
  }

  stop(): void {
    this.run.stop();
    this.pacer.clear();
    this.waiting = false;
  }

  private send(whole: LiveFrame): void {
    const frame = packFrame(whole, this.pacer.packingFor(arrayBytes(whole), whole.playing));
    this.emit('packedFrame', { id: this.pacer.sent(arrayBytes(frame), performance.now()), frame });
    this.waiting = true;
    this.askForFrame();
  }

  private askForFrame(): void {
    if (!this.waiting || !this.pacer.hasRoom) return;
    this.waiting = false;
    this.run.frameDrawn();
  }
}
