/** The teams in which a host has a seat. The host of the first seat leads: it runs the time loop, and records. */
import { createBirpc, type BirpcReturn } from 'birpc';
import { present } from '../../../core/assert';
import type { Experiment } from '../../../core/experiment/experiment';
import { Scope } from '../../../core/experiment/scope';
import type { LaunchGroup } from '../../../core/experiment/launch-groups';
import type { Conduct } from '../launch';
import { physicsOf } from '../../models';
import type { Backend, Physics } from '../../solver';
import { Mail, type Letter } from './transport';
import { createMember, type Member, type MemberApi, type Pace } from './rank';
import { ProcessGroup } from '../../group-solver';

export interface Roster {
  /** The folder for the team's messages, which also names it. */
  team: string;
  /** For each seat. */
  devices: string[];
  loads: number[];
  cuts: unknown;
  /** The least of the devices' limits for one buffer. */
  maxBytes: number;
}

interface Taken {
  roster: Roster;
  physics: Physics;
  mail: Mail;
  member: Member;
  /** The leader's lines to the other members, or a member's to its leader. */
  lines: BirpcReturn<MemberApi, Partial<MemberApi>>[];
}

export class Teams {
  private readonly taken = new Map<string, Taken>();

  constructor(private readonly dispatch: (letter: Letter) => void) {}

  join(
    backend: Backend,
    experiment: Experiment,
    { points, resources }: LaunchGroup,
    roster: Roster,
    index: number,
  ): void {
    const { team, devices, loads, cuts, maxBytes } = roster;
    const physics = physicsOf(experiment);
    const mail = new Mail(team, index, backend.timeline, this.dispatch);
    const member = createMember(physics, backend, { index, cuts, maxBytes, transport: mail }, loads[index], (step) =>
      physics.plan(new Scope(experiment, points, step), resources),
    );
    const peers = index === 0 ? [...devices.keys()].slice(1) : [0];
    const lines = peers.map((peer) =>
      createBirpc<MemberApi, Partial<MemberApi>>(member.api, { ...mail.channel(peer), timeout: -1 }),
    );
    this.taken.set(team, { roster, physics, mail, member, lines });
  }

  /** The physics that it gives has the whole team for its solver. */
  lead(name: string): Conduct {
    const { roster, physics, member, lines } = present(this.taken.get(name), 'a seat in the team');
    const team = new ProcessGroup([member.api, ...lines]);
    const solver: Physics['solver'] = async (_, plan) => {
      await team.follow(0);
      return physics.join(team, plan, roster.cuts, 0);
    };
    const resume: Physics['resume'] = async (_, plan, { file, step, plannedAt }) => {
      await team.follow(plannedAt, { file, step, plannedAt });
      return physics.join(team, plan, roster.cuts, step);
    };
    return {
      physics: { ...physics, solver, resume },
      records: async (_, steps) =>
        (await team.all((each) => each.finish(steps))).map((record, i) => ({ ...record, device: roster.devices[i] })),
    };
  }

  pace(team: string): Promise<Pace> {
    return present(this.taken.get(team), 'a seat in the team').member.pace();
  }

  /** A letter for a team that has been left is dropped. */
  deliver(letter: Letter): void {
    this.taken.get(letter.team)?.mail.deliver(letter);
  }

  /** Whatever waits for another member fails. */
  leave(team: string): void {
    const taken = this.taken.get(team);
    this.taken.delete(team);
    for (const line of taken?.lines ?? []) line.$close(new Error('the devices no longer share this point'));
    taken?.mail.close();
    taken?.member.dispose();
  }
}
