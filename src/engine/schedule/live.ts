import { readExperiment } from '../../core/models';
import { launchGroupsOf } from '../../core/experiment/launch-groups';
import type { DeviceChoice } from '../../core/messages';
import type { LiveFrame, LiveControl } from '../../core/live';
import { messageOf } from '../../core/problem';
import { chooseDevices } from './choice/request';
import type { Connection } from './devices/connection';
import { checkLiveMemory } from './devices/free-memory';
import type { Engine } from './engine';
import { inputsAt, type InputSources } from '../store/inputs/disk';
import type { LiveRequest } from '../host/protocol';

export interface LiveListener {
  frame: (frame: LiveFrame) => void;
  choice: (choice: DeviceChoice) => void;
  failed: (message: string) => void;
}

/** Keeps a window's live run on the device that its controls ask for. */
export class LiveRun {
  private connection: Connection | undefined;
  private wanted: LiveRequest | undefined;
  private routing = false;
  /** A key for the request and the size of run for which the device was chosen. */
  private demand = '';

  constructor(
    private readonly engine: Engine,
    private readonly listener: LiveListener,
  ) {}

  control(control: LiveControl, inputs: InputSources = {}): void {
    this.wanted = { ...control, inputs };
    if (!this.routing) void this.route();
  }

  frameDrawn(): void {
    this.connection?.tell((api) => api.frameDrawn());
  }

  stop(): void {
    this.wanted = undefined;
    this.leave();
  }

  private readonly lost = ({ message }: Error): void => {
    this.leave();
    this.listener.failed(`The device stopped: ${message}. Run again to restart it.`);
  };

  /** After a failure the window forgets the choice of device, so the next control must make it again. */
  private readonly failed = (message: string): void => {
    this.demand = '';
    this.listener.failed(message);
  };

  private leave(): void {
    this.connection?.off('frame', this.listener.frame).off('liveFailed', this.failed).off('lost', this.lost);
    this.connection?.tell((api) => api.stopLive());
    this.connection = undefined;
  }

  private async route(): Promise<void> {
    this.routing = true;
    for (let sent; this.wanted && this.wanted !== sent;) {
      const control = (sent = this.wanted);
      try {
        const connection = await this.connect(control);
        if (this.wanted === control) connection.tell((api) => api.control(control));
      } catch (error) {
        this.leave();
        this.listener.failed(messageOf(error));
      }
    }
    this.routing = false;
  }

  private async connect(control: LiveRequest): Promise<Connection> {
    const experiment = readExperiment(control.experiment, inputsAt(control.inputs));
    const launchGroups = launchGroupsOf(experiment);
    const { nodes, memoryBytes } = launchGroups[0].resources;
    const demand = [control.device, experiment.settings.precision, experiment.model.name, nodes, memoryBytes].join();
    if (this.connection && demand === this.demand) return this.connection;

    const { devices } = this.engine;
    const choice = await chooseDevices(this.engine, control.device, { experiment, launchGroups }, 'live');
    const connection = await devices.open(choice.devices[0]);
    await checkLiveMemory(connection, choice.devices[0], { experiment, launchGroups });
    if (connection !== this.connection) {
      this.leave();
      this.connection = connection.on('frame', this.listener.frame).on('liveFailed', this.failed).on('lost', this.lost);
    }
    this.demand = demand;
    this.listener.choice(choice);
    return connection;
  }
}
