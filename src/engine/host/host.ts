import type { Experiment } from '../../core/experiment/experiment';
import { readExperiment } from '../../core/experiment/load';
import { InputError } from '../../core/problem';
import { inputsAt } from '../input-files';
import { Memo } from '../memo';
import type { Backend } from '../solver';
import { measurePeaks } from '../trace/measure-peaks';
import { measure, runLaunch } from './launch';
import { LiveSession } from './live';
import type { HostApi, HostEvents } from './protocol';

/** What every device does for the engine. Launches and the live run take turns, batch by batch. */
export function createHost(backend: () => Backend, events: HostEvents): HostApi {
  const experiments = new Memo<Experiment>(2);
  /** The jobs whose present launch is still wanted. */
  const wanted = new Set<number>();
  let live: LiveSession | undefined;
  return {
    launch(request) {
      const { job } = request;
      const experiment = experiments.get(String(job), () =>
        readExperiment(request.experiment, inputsAt(request.inputs)),
      );
      wanted.add(job);
      return runLaunch(backend(), experiment, request, (share) => {
        events.progress(job, share);
        return wanted.has(job);
      })
        .catch((error: unknown) => {
          if (error instanceof InputError) return error.problems;
          throw error;
        })
        .finally(() => wanted.delete(job));
    },
    callOff: (job) => void wanted.delete(job),
    measure: (experiment, seconds) => measure(backend(), readExperiment(experiment), seconds),
    peaks: () => measurePeaks(backend()),
    room: (bytes) => backend().room(bytes),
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
