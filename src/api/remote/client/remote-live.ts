/** The window's end of a live run on a remote machine. */
import type { LiveControl } from '../../../core/live';
import { readExperiment } from '../../../core/models';
import { messageOf } from '../../../core/problem';
import { inputsAt } from '../../../engine/store/inputs/disk';
import type { EmitEvent, InputPaths } from '../../workbench/machine';
import { unpackFrame } from '../frame-packing';
import type { DaemonEvents } from '../protocol';
import type { SshLink } from './link';
import type { Transfers } from './transfers';

export class RemoteLive {
  private wanted: { control: LiveControl; paths: InputPaths } | undefined;
  private sending = false;
  /** The last frame, until the page has drawn it. */
  private undrawn: { id: number; arrivedAt: number; link: SshLink } | undefined;

  /** `session` throws while there is no link. */
  constructor(
    private readonly session: () => { link: SshLink; transfers: Transfers },
    private readonly emit: EmitEvent,
  ) {}

  /** Whether the window's live run is on this machine. */
  get isActive(): boolean {
    return this.wanted !== undefined;
  }

  control(control: LiveControl, paths: InputPaths): void {
    this.wanted = { control, paths };
    if (!this.sending) void this.sendControls();
  }

  show({ id, frame }: DaemonEvents['packedFrame']): void {
    this.undrawn = { id, arrivedAt: performance.now(), link: this.session().link };
    this.emit('frame', unpackFrame(frame));
  }

  frameDrawn(): void {
    if (!this.undrawn) return;
    const { id, arrivedAt, link } = this.undrawn;
    this.undrawn = undefined;
    const receipt = { id, heldMs: performance.now() - arrivedAt, roundTripMs: link.roundTripMs };
    link.call('frameDrawn', [receipt]).catch(() => undefined);
  }

  stop(): void {
    this.wanted = undefined;
    this.undrawn = undefined;
    // Without a link, the daemon has stopped the run itself.
    (async () => this.session().link.call('stopLive', []))().catch(() => undefined);
  }

  /** One control is on its way at a time, so a slider that is dragged over a slow link skips to its latest value. */
  private async sendControls(): Promise<void> {
    this.sending = true;
    for (let sent; this.wanted && this.wanted !== sent;) {
      const { control, paths } = (sent = this.wanted);
      try {
        const { link, transfers } = this.session();
        const keys = await transfers.sendInputs(readExperiment(control.experiment, inputsAt(paths)));
        if (this.isActive) await link.call('control', [control, keys]);
      } catch (error) {
        if (this.isActive) this.emit('liveFailed', messageOf(error));
      }
    }
    this.sending = false;
  }
}
