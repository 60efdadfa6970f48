/** The process groups in which a host is a rank. Rank 0 runs the time loop and the recorder. */
import { createBirpc, type BirpcReturn } from 'birpc';
import { present } from '../../../core/assert';
import type { Experiment } from '../../../core/experiment/experiment';
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import { Scope } from '../../../core/experiment/scope';
import { loadPhysics } from '../../models';
import type { Backend, Physics } from '../../solver';
import type { Executor } from '../launch';
import type { GroupConfig, GroupMessage } from '../protocol';
import { Collective } from './collective';
import { createRank, type LocalRank, type RankApi } from './rank';
import { GROUP_CLOSED, GroupTransport } from './transport';

interface JoinedGroup {
  config: GroupConfig;
  physics: Physics;
  transport: GroupTransport;
  own: LocalRank;
  /** Rank 0 has a connection to every other rank, and each of those has one to rank 0. */
  peers: BirpcReturn<RankApi, Partial<RankApi>>[];
}

export class ProcessGroups {
  private readonly joined = new Map<string, JoinedGroup>();
  /** The model of each group that is being joined, while its code loads. */
  private readonly loading = new Map<string, Promise<Physics>>();

  constructor(private readonly send: (message: GroupMessage) => void) {}

  async join(
    backend: Backend,
    experiment: Experiment,
    { points, resources }: LaunchGroup,
    config: GroupConfig,
    index: number,
  ): Promise<void> {
    const { id, devices, loads, cuts, maxBytes } = config;
    const loaded = loadPhysics(experiment);
    this.loading.set(id, loaded);
    const physics = await loaded;
    const transport = new GroupTransport(id, index, backend.timeline, this.send);
    const own = createRank(physics, backend, { index, cuts, maxBytes, transport }, loads[index], (step) =>
      physics.plan(new Scope(experiment, points, step), resources),
    );
    const peers = (index === 0 ? [...devices.keys()].slice(1) : [0]).map((peer) =>
      createBirpc<RankApi, Partial<RankApi>>(own.api, { ...transport.channel(peer), timeout: -1 }),
    );
    this.joined.set(id, { config, physics, transport, own, peers });
  }

  /** For rank 0. The executor's solver is the whole group. */
  executor(id: string): Executor {
    const { config, physics, own, peers } = present(this.joined.get(id), 'a rank in the process group');
    const group = new Collective([own.api, ...peers]);
    const solver: Physics['solver'] = async (_, plan) => {
      await group.prepare(0);
      return physics.groupSolver(group, plan, config.cuts, 0);
    };
    const resume: Physics['resume'] = async (_, plan, { file, step, plannedAt }) => {
      await group.prepare(plannedAt, { file, step, plannedAt });
      return physics.groupSolver(group, plan, config.cuts, step);
    };
    return {
      physics: { ...physics, solver, resume },
      async records(_, steps) {
        const records = await group.gather((rank) => rank.finish(steps));
        return records.map((record, i) => ({ ...record, device: config.devices[i] }));
      },
    };
  }

  /** A message for a group that this host has left is dropped. */
  deliver(message: GroupMessage): void {
    this.joined.get(message.group)?.transport.deliver(message);
  }

  /** Any call that is waiting for another rank fails. */
  async leave(id: string): Promise<void> {
    await this.loading.get(id);
    this.loading.delete(id);
    const group = this.joined.get(id);
    this.joined.delete(id);
    for (const peer of group?.peers ?? []) peer.$close(new Error(GROUP_CLOSED));
    group?.transport.close();
    group?.own.dispose();
  }
}
