import type { Experiment } from '../../core/experiment/experiment';
import { withTrials } from '../../core/experiment/trials';
import { readExperiment } from '../../core/models';
import { Memo } from '../../core/memo';
import { InputError } from '../../core/problem';
import { freeHostMemory } from '../host-memory';
import { inputsAt } from '../store/inputs/disk';
import type { Backend } from '../solver';
import { Teams } from './process-group/groups';
import { measurePeaks } from './measure-peaks';
import { measure, runLaunch } from './launch';
import { LiveSession } from './live/session';
import type { HostApi, HostEvents, LaunchRequest } from './protocol';

function read({ experiment: json, inputs, trials }: Pick<LaunchRequest, 'experiment' | 'inputs' | 'trials'>) {
  const experiment = readExperiment(json, inputsAt(inputs));
  return trials ? withTrials(experiment, trials) : experiment;
}

/** What every device does for the engine. Launches and the live run take turns, batch by batch. */
export function createHost(backend: () => Backend, events: HostEvents): HostApi {
  const experiments = new Memo<Experiment>(2);
  /** The jobs whose present launch is still wanted. */
  const wanted = new Set<number>();
  const teams = new Teams((letter) => events.letter(letter));
  let live: LiveSession | undefined;
  return {
    launch(request) {
      const { job } = request;
      const experiment = experiments.get(request.team ?? String(job), () => read(request));
      const proceed = (share: number): boolean => {
        events.progress(job, share);
        return wanted.has(job);
      };
      const team = request.team ? teams.lead(request.team) : undefined;
      wanted.add(job);
      return runLaunch(backend(), experiment, request, proceed, { team, notice: (text) => events.notice(job, text) })
        .catch((error: unknown) => {
          if (error instanceof InputError) return error.problems;
          throw error;
        })
        .finally(() => wanted.delete(job));
    },
    callOff: (job) => void wanted.delete(job),
    bindingBytes() {
      const own = backend();
      return own.kind === 'gpu' ? own.maxBytes : Infinity;
    },
    joinTeam: (point, roster, index) =>
      teams.join(
        backend(),
        experiments.get(roster.team, () => read(point)),
        point,
        roster,
        index,
      ),
    deliver: (letter) => teams.deliver(letter),
    pace: (team) => teams.pace(team),
    leaveTeam: (team) => teams.leave(team),
    measure: (experiment, seconds) => measure(backend(), readExperiment(experiment), seconds),
    peaks: () => measurePeaks(backend()),
    room(bytes, cpuBytes = 0) {
      const own = backend();
      return own.kind === 'gpu' ? own.room(bytes, 0, freeHostMemory() - cpuBytes) : own.room(bytes);
    },
    liveRoom(bytes) {
      const own = backend();
      return own.kind === 'gpu' ? own.room(bytes, live?.memoryBytes) : own.room(bytes);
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
