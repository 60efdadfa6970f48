/** Runs a job's only point on the devices that share it. If one is lost, or they prove badly matched, others go on. */
import type { Loaded } from '../../../core/experiment/load';
import { causeOf } from '../../../core/problem';
import { unlessAborted } from '../abort';
import { freeHostMemory } from '../../system/memory';
import { refuseTooLarge, SURELY_FITS } from '../devices/free-memory';
import type { Engine } from '../engine';
import { Scheduler } from '../pool/scheduler';
import { Station, type LaunchSettings } from '../pool/worker-handle';
import { launchOf, type SolveListener } from '../pool/tally';
import type { FinishedLaunch } from '../../store/launch';
import { canContinueOn, kindOf, type Checkpoint } from '../../store/checkpoint';
import { TeamLaunch } from './launch';
import { decideSharing, devicesOf, type Candidate, type Mode, type Sharing } from '../choice/sharing';

export class SharedRun {
  private checkpoint: Checkpoint | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly loaded: Loaded,
    private readonly common: LaunchSettings,
    private readonly listener: SolveListener,
    private readonly mode: Mode,
  ) {}

  async run(first: Sharing, checkpoint?: Checkpoint): Promise<FinishedLaunch[]> {
    this.checkpoint = checkpoint;
    const { engine, loaded, common, listener } = this;
    let sharing = first;
    for (let { division } = sharing; division; { division } = sharing) {
      const outcome = await unlessAborted(this.attempt({ ...sharing, division }), listener.signal);
      if ('points' in outcome) return [outcome];
      sharing = outcome;
    }
    const relabelled = (launch: FinishedLaunch): FinishedLaunch => ({
      ...launch,
      device: sharing.candidates[0].instance.label,
    });
    const alone = { ...listener, finished: (launch: FinishedLaunch) => listener.finished(relabelled(launch)) };
    const scheduler = new Scheduler(engine.devices, loaded, common, alone, engine.costs);
    return (await scheduler.run(devicesOf(engine.devices, sharing), this.checkpoint && [this.checkpoint])).map(
      relabelled,
    );
  }

  private fromFor({ candidates }: Sharing): Checkpoint | undefined {
    const { checkpoint } = this;
    return checkpoint && canContinueOn(checkpoint, kindOf(candidates.map(({ instance }) => instance.device)))
      ? checkpoint
      : undefined;
  }

  private fate(next: Sharing): string {
    return this.fromFor(next) ? 'goes on from its last checkpoint' : 'starts again';
  }

  /** Gives the finished launch, or the way to try next. */
  private async attempt(sharing: Required<Sharing>): Promise<FinishedLaunch | Sharing> {
    const { engine, loaded, common, listener } = this;
    const stations = sharing.candidates.map(
      ({ instance }) => new Station(instance, loaded.experiment, common, (message) => listener.notice(message)),
    );
    const without = (lost: number, error: unknown): Sharing => {
      const next = decideSharing(loaded, sharing.candidates.toSpliced(lost, 1), this.mode);
      const cause = causeOf(error);
      listener.notice(
        `${stations[lost].name}: ${cause}. It is left out, and the run ${this.fate(next)} on ${labelsOf(next)}.`,
      );
      return next;
    };
    const opened = await Promise.allSettled(stations.map((station) => station.open(engine.devices)));
    for (const [i, outcome] of opened.entries()) if (outcome.status === 'rejected') return without(i, outcome.reason);
    try {
      return (await this.fitRooms(sharing, stations)) ?? (await this.launch(sharing, stations));
    } catch (error) {
      const lost = stations.findIndex(({ dead }) => dead);
      if (lost < 0 || listener.signal.aborted) throw error;
      return without(lost, stations[lost].connection.cause);
    }
  }

  /** Another way to share, if a device has no room for its part. */
  private async fitRooms(
    { candidates, division }: Required<Sharing>,
    stations: Station[],
  ): Promise<Sharing | undefined> {
    const { loaded } = this;
    const { memoryBytes } = loaded.launchGroups[0].resources;
    if (memoryBytes <= SURELY_FITS) return undefined;
    // The openings of one device draw on the same memory, as an integrated GPU and the CPU do.
    const bytesOn = (id: string): number =>
      memoryBytes *
      division.loads.reduce((sum, load, k) => sum + (candidates[k].instance.device.id === id ? load : 0), 0);
    const tighter: Candidate[] = [];
    for (const [i, candidate] of candidates.entries()) {
      const { id, kind } = candidate.instance.device;
      const wanted = bytesOn(id);
      const given = kind === 'cpu' ? freeHostMemory() : await stations[i].room(wanted, bytesOn('cpu'));
      tighter.push(given >= wanted ? candidate : { ...candidate, room: (0.98 * division.loads[i] * given) / wanted });
    }
    if (tighter.every((candidate, i) => candidate === candidates[i])) return undefined;
    const next = decideSharing(loaded, tighter, this.mode);
    const [{ room, instance }] = next.candidates;
    return next.seconds < Infinity ? next : refuseTooLarge(instance.device, room * memoryBytes, loaded);
  }

  private async launch(sharing: Required<Sharing>, stations: Station[]): Promise<FinishedLaunch | Sharing> {
    const { loaded, listener } = this;
    const [shape] = loaded.launchGroups;
    const { steps, nodes } = shape.resources;
    const launch = new TeamLaunch(
      stations,
      { ...shape, purpose: 'share', from: this.fromFor(sharing) },
      sharing.division,
    );
    const callOff = (): void => launch.callOff();
    listener.signal.throwIfAborted();
    listener.signal.addEventListener('abort', callOff);
    const result = await launch
      .run(this.common, (share) => listener.progress(share * steps * nodes))
      .finally(() => {
        listener.signal.removeEventListener('abort', callOff);
        this.checkpoint = stations[0].checkpoint() ?? this.checkpoint;
      });
    listener.signal.throwIfAborted();
    if (!result) return sharing;
    const device = stations.map(({ instance }) => instance.label).join('+');
    const finished = { ...launchOf(stations[0], shape, result), device };
    listener.finished(finished);
    stations[0].dropCheckpoints();
    await stations[0].keep(result);
    const { points, measures, failures } = result;
    listener.progress(steps * nodes);
    listener.results({ points, measures, failures });
    return finished;
  }
}

const labelsOf = ({ candidates }: Sharing): string => candidates.map(({ instance }) => instance.label).join(' and ');
