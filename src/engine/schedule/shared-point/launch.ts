/** One attempt by a team at its point, as the engine sees it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Division } from '../../../core/experiment/model';
import type { Connection } from '../devices/connection';
import type { LaunchResult } from '../../host/protocol';
import type { Piece } from '../pool/worker-state';
import type { Common, Station } from '../pool/worker-handle';
import { kindOf } from '../../store/checkpoint';
import { newTeamFolder, removeTeamFolder } from './folder';
import type { Letter } from '../../host/process-group/transport';
import type { Observed } from './sharing';

/** The devices' speeds are taken over a window, once they have warmed up. */
const [WARM_MS, WINDOW_MS] = [300, 1000];
/** A device that is only waiting for another answers within this. */
const ANSWER_MS = 3000;

interface Mark {
  at: number;
  share: number;
}

export class TeamLaunch {
  private readonly team = newTeamFolder();
  private readonly connections: Connection[];
  private readonly begun = performance.now();
  private mark: Mark | undefined;
  private marked = (): void => undefined;
  private over = false;

  /** The stations are open, and the first leads. */
  constructor(
    private readonly stations: Station[],
    private readonly piece: Piece,
    private readonly division: Division,
  ) {
    this.connections = stations.map((station) => station.connection);
  }

  /** Gives nothing if it was called off. If a device is lost, that is what it throws. */
  async run(common: Common, progressed: (share: number) => void): Promise<LaunchResult | undefined> {
    const { team, connections, stations, piece } = this;
    const { points, resources } = piece;
    const forward = (letter: Letter): void => {
      if (letter.team === team) connections[letter.to].tell((api) => api.deliver(letter));
    };
    let lose: (error: Error) => void = () => undefined;
    const lost = new Promise<never>((_, reject) => (lose = reject));
    for (const connection of connections) connection.on('letter', forward).on('lost', lose);
    const launch = async (): Promise<LaunchResult | undefined> => {
      const limits = await this.ask((api) => api.bindingBytes());
      const { loads, cuts } = this.division;
      const roster = {
        team,
        devices: stations.map(({ instance }) => instance.label),
        loads,
        cuts,
        maxBytes: Math.min(...limits),
      };
      await this.ask((api, index) => api.joinTeam({ ...common, points, resources }, roster, index));
      const heard = (share: number): void => {
        if (share > (this.mark?.share ?? 0)) this.mark = { at: performance.now(), share };
        this.marked();
        progressed(share);
      };
      const kind = kindOf(stations.map(({ instance }) => instance.device));
      return stations[0].launch(piece, heard, { team, kind, silent: (cause) => void this.findSilent(cause) });
    };
    try {
      return await Promise.race([launch(), lost]);
    } finally {
      this.over = true;
      this.callOff();
      for (const connection of connections) connection.off('letter', forward).off('lost', lose);
      // A device that is still stepping may write one more message.
      void Promise.allSettled(connections.map(({ api }) => api.leaveTeam(team))).then(() => removeTeamFolder(team));
      removeTeamFolder(team);
    }
  }

  callOff(): void {
    this.stations[0].callOff();
  }

  /** What the run shows of its devices' speeds. It never settles if the run is over first. */
  async observe(): Promise<Observed> {
    const nextMark = async (after: number): Promise<Mark & { paces: { at: number; busy: number }[] }> => {
      await sleep(after, undefined, { ref: false });
      const { mark: before } = this;
      const mark = await new Promise<Mark>((resolve) => {
        this.marked = () => !this.over && this.mark && this.mark !== before && resolve(this.mark);
      });
      return { ...mark, paces: await Promise.all(this.connections.map(({ api }) => api.pace(this.team))) };
    };
    const setup = ((await nextMark(0)).at - this.begun) / 1000;
    const from = await nextMark(WARM_MS);
    const to = await nextMark(WINDOW_MS);
    const { steps } = this.piece.resources;
    return {
      setup,
      rate: (1000 * steps * (to.share - from.share)) / (to.at - from.at),
      busy: to.paces.map(({ at, busy }, i) => (busy - from.paces[i].busy) / (at - from.paces[i].at)),
      stepsLeft: steps * (1 - to.share),
    };
  }

  private ask<T>(call: (api: Connection['api'], index: number) => Promise<T>): Promise<T[]> {
    return Promise.all(this.stations.map((station, index) => station.ask((api) => call(api, index))));
  }

  /** The leader is silent, but it may be waiting for another device that has hung. */
  private async findSilent(cause: string): Promise<void> {
    const answered = await Promise.all(
      this.connections.map(({ api }) =>
        Promise.race([
          api.room(0).then(
            () => true,
            () => true,
          ),
          sleep(ANSWER_MS, false, { ref: false }),
        ]),
      ),
    );
    if (!this.over) this.connections[Math.max(answered.indexOf(false), 0)].fail(cause);
  }
}
