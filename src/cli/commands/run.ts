import { estimate } from '../../core/experiment/estimate';
import { formatCount, formatScaled, formatSeconds, plural } from '../../core/format';
import type { CsvStyle, Failure } from '../../core/messages';
import { elementOf } from '../../core/model';
import { runJob } from '../../engine/job';
import { EXIT, load, withEngine, type ExperimentOptions } from '../context';
import { ProgressBar } from '../progress';

interface RunOptions extends ExperimentOptions {
  out: string;
  device: string;
  threads?: number;
  csv: CsvStyle;
  force?: boolean;
}

const FAILURES_SHOWN = 3;
const FILES_SHOWN = 10;

function reportFailures(failures: Failure[], points: number, timeUnit: string): void {
  for (const { point, status, time, cause } of failures.slice(0, FAILURES_SHOWN)) {
    console.error(
      `error: ${points > 1 ? `point ${point}` : 'the run'} ${status}${time === undefined ? '' : ` at ${time} ${timeUnit}`}: ${cause}.`,
    );
  }
  if (points > 1)
    console.error(
      `${formatCount(failures.length)} of ${plural(points, 'point')} did not finish; summary.csv has the status of each.`,
    );
  process.exitCode = EXIT.failed;
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const loaded = await load(file, options);
  const { model, points } = loaded.experiment;
  const bar = new ProgressBar(elementOf(loaded.experiment));
  const say = (message: string): void => {
    bar.stop();
    console.error(message);
  };
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupt.abort());

  try {
    const { files, failures, seconds } = await withEngine(options.threads, (engine) =>
      runJob(engine, loaded, {
        folder: options.out,
        device: options.device,
        csv: options.csv,
        force: options.force ?? false,
        signal: interrupt.signal,
        onChoice: ({ devices, reason }) =>
          say(`Running on ${devices.map(({ id, name }) => `${id}, ${name}`).join(' and ')}: ${reason}.`),
        onProgress: (progress) => bar.update(progress),
        onNotice: (message) => say(`warning: ${message}`),
      }),
    );
    const rate = formatScaled(estimate(loaded).work / seconds, `${elementOf(loaded.experiment)}-steps/s`);
    if (failures.length === 0)
      say(`Solved ${points > 1 ? `${plural(points, 'point')} ` : ''}in ${formatSeconds(seconds)}, at ${rate}.`);
    const results = files.filter((name) => /^(?!inputs\/).*\.(csv|npy)$/.test(name));
    const more = results.length > FILES_SHOWN ? ` and ${formatCount(results.length - FILES_SHOWN)} more` : '';
    say(`Wrote ${results.slice(0, FILES_SHOWN).join(', ')}${more} to ${options.out}`);
    if (failures.length > 0) reportFailures(failures, points, model.timeUnit);
  } catch (error) {
    bar.stop();
    if (!interrupt.signal.aborted) throw error;
    say('Interrupted. No results were written.');
    process.exitCode = EXIT.interrupted;
  }
}
