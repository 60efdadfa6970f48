/** One launch of a process group, as the engine sees it. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Division } from '../../../core/experiment/model';
import type { GroupMessage } from '../../host/protocol';
import { kindOf } from '../../store/checkpoint';
import type { LaunchResult } from '../../store/launch';
import type { Connection } from '../devices/connection';
import type { DeviceHandle, LaunchSettings } from './device-handle';
import { newGroupFolder, removeGroupFolder } from './group-folder';
import type { WorkChunk } from './worker-state';

/** A rank that is only waiting for another answers a call within this time. */
const ANSWER_MS = 3000;

export class GroupLaunch {
  private readonly connections: Connection[];
  private cancelled = false;
  private ended = false;

  /** The ranks' devices must be open. */
  constructor(
    private readonly ranks: DeviceHandle[],
    private readonly division: Division,
  ) {
    this.connections = ranks.map((rank) => rank.connection);
  }

  /** Returns nothing if the launch was cancelled. It throws as soon as any rank is lost. */
  async run(
    settings: LaunchSettings,
    chunk: WorkChunk,
    progressed: (share: number) => void,
  ): Promise<LaunchResult | undefined> {
    const { connections, ranks } = this;
    const id = newGroupFolder();
    const forward = (message: GroupMessage): void => {
      if (message.group === id) connections[message.to].tell((api) => api.deliver(message));
    };
    let lose: (error: Error) => void = () => undefined;
    const lost = new Promise<never>((_, reject) => (lose = reject));
    for (const connection of connections) connection.on('groupMessage', forward).on('lost', lose);

    const launch = async (): Promise<LaunchResult | undefined> => {
      const limits = await Promise.all(ranks.map((rank) => rank.ask((api) => api.bindingBytes())));
      const { loads, cuts } = this.division;
      const devices = ranks.map(({ instance }) => instance.label);
      const config = { id, devices, loads, cuts, maxBytes: Math.min(...limits) };
      const point = { ...settings, points: chunk.points, resources: chunk.resources };
      await Promise.all(ranks.map((rank, index) => rank.ask((api) => api.joinGroup(point, config, index))));
      if (this.cancelled) return undefined;
      const kind = kindOf(ranks.map(({ instance }) => instance.device));
      return ranks[0].launch(chunk, progressed, { id, kind, silent: (cause) => void this.endHungRank(cause) });
    };
    try {
      return await Promise.race([launch(), lost]);
    } finally {
      this.ended = true;
      this.cancel();
      for (const connection of connections) connection.off('groupMessage', forward).off('lost', lose);
      // A rank that is still stepping may write one more message.
      void Promise.allSettled(connections.map(({ api }) => api.leaveGroup(id))).then(() => removeGroupFolder(id));
      removeGroupFolder(id);
    }
  }

  cancel(): void {
    this.cancelled = true;
    this.ranks[0].cancel();
  }

  /** Rank 0 is silent, but it may be waiting for another rank that has hung. The first that does not answer is ended. */
  private async endHungRank(cause: string): Promise<void> {
    const answered = await Promise.all(
      this.connections.map(({ api }) =>
        Promise.race([Promise.allSettled([api.availableBytes(0)]), sleep(ANSWER_MS, false, { ref: false })]),
      ),
    );
    if (!this.ended) this.connections[Math.max(answered.indexOf(false), 0)].fail(cause);
  }
}
