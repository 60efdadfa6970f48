/** One attempt by a team at its point, as the engine sees it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Division } from '../../../core/experiment/model';
import type { Connection } from '../devices/connection';
import type { LaunchResult } from '../../store/launch';
import type { Piece } from '../pool/worker-state';
import type { LaunchSettings, Station } from '../pool/worker-handle';
import { kindOf } from '../../store/checkpoint';
import { newTeamFolder, removeTeamFolder } from './folder';
import type { GroupMessage } from '../../host/protocol';

/** A device that is only waiting for another answers within this. */
const ANSWER_MS = 3000;

export class TeamLaunch {
  private readonly team = newTeamFolder();
  private readonly connections: Connection[];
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
  async run(common: LaunchSettings, progressed: (share: number) => void): Promise<LaunchResult | undefined> {
    const { team, connections, stations, piece } = this;
    const { points, resources } = piece;
    const forward = (letter: GroupMessage): void => {
      if (letter.group === team) connections[letter.to].tell((api) => api.deliver(letter));
    };
    let lose: (error: Error) => void = () => undefined;
    const lost = new Promise<never>((_, reject) => (lose = reject));
    for (const connection of connections) connection.on('groupMessage', forward).on('lost', lose);
    const launch = async (): Promise<LaunchResult | undefined> => {
      const limits = await this.ask((api) => api.bindingBytes());
      const { loads, cuts } = this.division;
      const roster = {
        id: team,
        devices: stations.map(({ instance }) => instance.label),
        loads,
        cuts,
        maxBytes: Math.min(...limits),
      };
      await this.ask((api, index) => api.joinGroup({ ...common, points, resources }, roster, index));
      const kind = kindOf(stations.map(({ instance }) => instance.device));
      return stations[0].launch(piece, progressed, { team, kind, silent: (cause) => void this.findSilent(cause) });
    };
    try {
      return await Promise.race([launch(), lost]);
    } finally {
      this.over = true;
      this.callOff();
      for (const connection of connections) connection.off('groupMessage', forward).off('lost', lose);
      // A device that is still stepping may write one more message.
      void Promise.allSettled(connections.map(({ api }) => api.leaveGroup(team))).then(() => removeTeamFolder(team));
      removeTeamFolder(team);
    }
  }

  callOff(): void {
    this.stations[0].callOff();
  }

  private ask<T>(call: (api: Connection['api'], index: number) => Promise<T>): Promise<T[]> {
    return Promise.all(this.stations.map((station, index) => station.ask((api) => call(api, index))));
  }

  /** The leader is silent, but it may be waiting for another device that has hung. */
  private async findSilent(cause: string): Promise<void> {
    const answered = await Promise.all(
      this.connections.map(({ api }) =>
        Promise.race([
          api.availableBytes(0).then(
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
