/** Hands a job's points to its devices, as launches. `Policy` decides; this carries it out, and deals with faults. */
import type { Loaded } from '../../../core/experiment/load';
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { formatSeconds } from '../../../core/format';
import type { DeviceInfo } from '../../../core/messages';
import { causeOf, InputError, messageOf } from '../../../core/problem';
import { unlessAborted } from '../abort';
import { LostError } from '../devices/connection';
import type { Costs } from '../estimate/costs';
import type { Devices } from '../devices/devices';
import { refuseTooLarge, Rooms } from '../devices/free-memory';
import { instancesOf } from '../devices/instances';
import type { FinishedLaunch } from '../../store/launch';
import { COSTLY_SECONDS, type Checkpoint } from '../../store/checkpoint';
import { isDiskFull } from '../../store/disk';
import { profileOf, type Member, type Piece } from './worker-state';
import { Policy } from './policy';
import { Station, type LaunchSettings } from './worker-handle';
import { launchOf, lostResult, Tally, type SolveListener } from './tally';

/** A device that dies this many times in a row is left out. If no other can run its points, they are given up. */
const ATTEMPTS = 2;
const RETHINK_MS = 100;

const now = (): number => performance.now() / 1000;

export class Scheduler {
  private readonly tally: Tally;
  private readonly stations = new Map<Member, Station>();
  private policy = new Policy([], [], 0);
  private rooms: Rooms | undefined;
  /** The latest error of a device whose points were left to the others. */
  private refusal: Error | undefined;
  /** Launches whose files are being moved into place. */
  private keeping = 0;
  /** Set while the job runs. */
  private end: { resolve: () => void; reject: (error: unknown) => void } | undefined;

  /** Without `costs`, speeds are guessed until the job's own launches have shown them. */
  constructor(
    private readonly devices: Devices,
    private readonly loaded: Loaded,
    private readonly common: LaunchSettings,
    private readonly listener: SolveListener,
    private readonly costs?: Costs,
  ) {
    this.tally = new Tally(listener, (member) => this.policy.owed(member) !== undefined);
  }

  /** It opens the devices, and waits neither for one that is still starting nor for a launch that was called off. */
  async run(chosen: DeviceInfo[], checkpoints: Checkpoint[] = []): Promise<FinishedLaunch[]> {
    const { experiment, launchGroups } = this.loaded;
    const { calibration } = experiment.model;
    const instances = instancesOf(this.devices, chosen);
    const profiles = instances.map((instance) =>
      profileOf(calibration, instance, this.costs?.known(instance, calibration)),
    );
    this.policy = new Policy(launchGroups, profiles, now(), checkpoints);
    this.rooms = new Rooms(this.loaded, instances);
    this.policy.members.forEach((member, i) =>
      this.stations.set(
        member,
        new Station(instances[i], experiment, this.common, (message) => this.listener.notice(message)),
      ),
    );
    const ended = new Promise<void>((resolve, reject) => (this.end = { resolve, reject }));
    const timer = instances.length > 1 ? setInterval(() => this.follow(Promise.resolve()), RETHINK_MS) : undefined;
    try {
      for (const [member, station] of this.stations) this.follow(this.start(member, station));
      await unlessAborted(ended, this.listener.signal);
      for (const [member, { name }] of this.stations) {
        const silence = member.stalledFor(now());
        if (silence > 0)
          this.listener.notice(`${name}: it has not answered for ${formatSeconds(silence)}. The others did its work.`);
      }
      return this.tally.finished;
    } finally {
      this.end = undefined;
      clearInterval(timer);
      for (const [{ piece }, station] of this.stations) if (piece) station.callOff();
    }
  }

  private get over(): boolean {
    return !this.end || this.listener.signal.aborted;
  }

  /** Whatever has ended may have freed a device or some points. */
  private follow(task: Promise<void>): void {
    task.then(() => this.proceed()).catch((error: unknown) => this.end?.reject(error));
  }

  private proceed(): void {
    if (this.over) return;
    const { done } = this.policy;
    if (done && this.keeping === 0) this.end?.resolve();
    for (const { member, piece } of done ? [] : this.policy.decide(now())) {
      const station = this.stations.get(member) as Station;
      if (piece) this.follow(this.launch(member, station, piece));
      else station.callOff();
    }
  }

  private async start(member: Member, station: Station): Promise<void> {
    member.enter('starting', now());
    try {
      await station.open(this.devices);
      if (this.over) return;
      member.room = (await this.rooms?.of(station.instance, (...asked) => station.room(...asked))) ?? Infinity;
    } catch (error) {
      const again = error instanceof LostError && ++station.deaths < ATTEMPTS && !this.over;
      if (again) this.listener.notice(`${station.name}: ${error.message}. It is started again.`);
      if (again) return this.start(member, station);
      this.leaveOut(member, station, error);
      return;
    }
    member.enter('idle', now());
    if (this.policy.stranded().length === 0) return;
    const living = [...this.stations].filter(([{ state }]) => state !== 'gone');
    const [{ room }, { instance }] = living.reduce((most, each) => (each[0].room > most[0].room ? each : most));
    if (this.refusal) throw this.refusal;
    refuseTooLarge(instance.device, room, this.loaded);
  }

  private async launch(member: Member, station: Station, piece: Piece): Promise<void> {
    let result;
    this.tally.begin(member);
    try {
      result = await station.launch(piece, (share) => {
        member.progressed(share, now());
        if (this.policy.owed(member) && !this.over) this.tally.progressed(member, piece, share);
      });
    } catch (error) {
      if (this.over) return;
      if (station.dead) this.died(member, station, piece, error);
      else this.refused(member, station, piece, error);
      return;
    }
    const counts = this.policy.owed(member) && !this.over;
    if (result) member.finished(result.seconds, now());
    member.enter('idle', now());
    if (!result || !counts) {
      if (!this.over) station.dropCheckpoints();
      return;
    }
    station.deaths = 0;
    this.keeping++;
    const launch = launchOf(station, piece, result);
    this.listener.finished(launch);
    station.dropCheckpoints();
    // The device goes on while its files are moved.
    this.follow(
      station.keep(result).then(() => {
        this.keeping--;
        this.record(piece, launch);
      }),
    );
  }

  private hasStandIn(member: Member, { resources }: LaunchGroup): boolean {
    return this.policy.members.some((other) => other !== member && other.holds(resources));
  }

  /** The device is still there, so trying again would not help. Another may have wider limits. */
  private refused(member: Member, station: Station, piece: Piece, error: unknown): void {
    if (error instanceof InputError || isDiskFull(error) || !this.hasStandIn(member, piece)) throw error;
    if (member.barred.size === 0)
      this.listener.notice(`${station.name}: ${messageOf(error).replace(/\.$/, '')}. Such points go to the others.`);
    this.refusal = error as Error;
    member.barred.add(piece.resources);
    this.policy.release(member, station.checkpoint());
    member.enter('idle', now());
  }

  private died(member: Member, station: Station, piece: Piece, error: unknown): void {
    const [helped, cause] = [this.hasStandIn(member, piece), messageOf(error)];
    const from = this.policy.owed(member) && station.checkpoint();
    // A device that got much further is not one that keeps dying.
    if (from && from.seconds - (piece.from?.seconds ?? 0) >= COSTLY_SECONDS) station.deaths = 0;
    const spent = ++station.deaths >= ATTEMPTS;
    if (spent && !helped && this.policy.owed(member)) {
      station.deaths = 0;
      this.giveUp(station, piece, cause);
    } else {
      this.policy.release(member, from);
      const fate = from ? 'goes on from its last checkpoint' : helped ? 'is shared out anew' : 'is repeated';
      if (spent) this.leaveOut(member, station, error);
      else this.listener.notice(`${station.name}: ${cause}. It is started again, and its work ${fate}.`);
    }
    if (member.state !== 'gone') this.follow(this.start(member, station));
  }

  private leaveOut(member: Member, station: Station, error: unknown): void {
    if (this.over) return;
    member.enter('gone', now());
    const [stranded, cause] = [this.policy.stranded(), causeOf(error)];
    if (stranded.length > 0 && this.tally.finished.length + this.keeping === 0) throw error;
    const fate = stranded.length > 0 ? 'no other device can do its work' : 'its work goes to the others';
    this.listener.notice(`${station.name}: ${cause}. It is left out, and ${fate}.`);
    for (const shape of stranded) this.giveUp(station, shape, cause);
  }

  private giveUp(station: Station, shape: LaunchGroup, cause: string): void {
    this.record(shape, launchOf(station, shape, lostResult(this.loaded.experiment, shape, cause)));
  }

  private record(shape: LaunchGroup, launch: FinishedLaunch): void {
    if (!this.over) this.tally.add(shape, launch);
  }
}
