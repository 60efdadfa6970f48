import { createBirpc, type BirpcReturn } from 'birpc';
import type { Experiment } from '../../core/experiment/experiment';
import { withTrials } from '../../core/experiment/trials';
import { readExperiment } from '../../core/models';
import { Memo } from '../../core/memo';
import { freeHostMemory } from '../system/memory';
import { inputsAt } from '../store/inputs/disk';
import type { Backend } from '../solver';
import type { RpcChannel } from './channel';
import { ProcessGroups } from './process-group/groups';
import { measurePeaks } from './measure-peaks';
import { measure, problemsOf, runLaunch, type LaunchListener } from './launch';
import { LiveSession } from './live/session';
import type { HostApi, HostEvents, LaunchPoints } from './protocol';

function read({ experiment: json, inputs, trials }: LaunchPoints): Experiment {
  const experiment = readExperiment(json, inputsAt(inputs));
  return trials ? withTrials(experiment, trials) : experiment;
}

/** Implements the calls that every device serves. Launches and the live run take turns, batch by batch. */
export function createHost(backend: () => Backend, events: HostEvents): HostApi {
  const experiments = new Memo<Experiment>(2);
  /** The jobs whose present launch is still wanted. */
  const wanted = new Set<number>();
  const groups = new ProcessGroups((message) => events.groupMessage(message));
  let live: LiveSession | undefined;
  return {
    launch(request) {
      const { job } = request;
      const experiment = experiments.get(request.group ?? String(job), () => read(request));
      const proceed = (share: number): boolean => {
        events.progress(job, share);
        return wanted.has(job);
      };
      const executor = request.group ? groups.executor(request.group) : undefined;
      const notice = (text: string): void => events.notice(job, text);
      const spooled: LaunchListener['spooled'] = (extents) => events.spooled(job, extents);
      wanted.add(job);
      return runLaunch(backend(), experiment, request, proceed, { executor, notice, spooled })
        .catch(problemsOf)
        .finally(() => wanted.delete(job));
    },
    cancel: (job) => void wanted.delete(job),
    bindingBytes() {
      const own = backend();
      return own.kind === 'gpu' ? own.maxBytes : Infinity;
    },
    joinGroup(point, config, rank) {
      const experiment = experiments.get(config.id, () => read(point));
      return groups.join(backend(), experiment, point, config, rank);
    },
    deliver: (message) => groups.deliver(message),
    leaveGroup: (id) => groups.leave(id),
    measure: (experiment, seconds) => measure(backend(), readExperiment(experiment), seconds),
    peaks: () => measurePeaks(backend()),
    availableBytes(bytes, cpuBytes = 0) {
      const own = backend();
      return own.kind === 'gpu' ? own.availableBytes(bytes, 0, freeHostMemory() - cpuBytes) : own.availableBytes(bytes);
    },
    availableLiveBytes(bytes) {
      const own = backend();
      return own.kind === 'gpu' ? own.availableBytes(bytes, live?.memoryBytes) : own.availableBytes(bytes);
    },
    control(control) {
      if (live) live.control(control);
      else live = new LiveSession(backend(), control, events);
    },
    frameDrawn: () => live?.frameDrawn(),
    stopLive() {
      live?.stop();
      live = undefined;
    },
  };
}

/** Serves a host's calls on a channel. `create` is given the means to send events. */
export function serveHost(channel: RpcChannel, create: (events: HostEvents) => HostApi): void {
  const api = create({
    progress: (...args) => void engine.progress.asEvent(...args),
    notice: (...args) => void engine.notice.asEvent(...args),
    spooled: (...args) => void engine.spooled.asEvent(...args),
    groupMessage: (message) => void engine.groupMessage.asEvent(message),
    frame: (frame) => void engine.frame.asEvent(frame),
    liveFailed: (message) => void engine.liveFailed.asEvent(message),
  });
  const engine: BirpcReturn<HostEvents, HostApi> = createBirpc(api, { ...channel, timeout: -1 });
}
