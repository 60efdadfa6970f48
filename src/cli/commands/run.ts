import { formatScaled, formatSeconds, plural } from '../../core/format';
import type { CsvStyle } from '../../core/messages';
import { elementOf } from '../../core/model';
import { runJob } from '../../engine/job';
import { shardFolder } from '../../engine/shards/folder';
import type { Shard } from '../../engine/shards/share';
import { EXIT, load, withEngine, type ExperimentOptions } from '../context';
import { interruption, reportFailures, reportFiles } from '../outcome';
import { describeReport } from '../profile';
import { ProgressBar } from '../progress';

interface RunOptions extends ExperimentOptions {
  out: string;
  device: string;
  threads?: number;
  csv: CsvStyle;
  force?: boolean;
  shard?: Shard;
  profile?: boolean;
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const loaded = await load(file, options);
  const { out, shard } = options;
  const bar = new ProgressBar(elementOf(loaded.experiment));
  const say = (message: string): void => {
    bar.stop();
    console.error(message);
  };
  const signal = interruption();

  try {
    const { files, failures, points, work, seconds, report } = await withEngine(options.threads, (engine) =>
      runJob(engine, loaded, {
        folder: out,
        device: options.device,
        csv: options.csv,
        force: options.force ?? false,
        shard,
        report: options.profile,
        signal,
        onChoice: ({ devices, reason }) =>
          say(`Running on ${devices.map(({ id, name }) => `${id}, ${name}`).join(' and ')}: ${reason}.`),
        onProgress: (progress) => bar.update(progress),
        onNotice: (message) => say(`warning: ${message}`),
      }),
    );
    bar.stop();
    const rate = formatScaled(work / seconds, `${elementOf(loaded.experiment)}-steps/s`);
    const solved = points > 1 || shard ? `${plural(points, 'point')} ` : '';
    if (points === 0) say('This shard is empty, since there are more shards than points.');
    else if (failures.length === 0) say(`Solved ${solved}in ${formatSeconds(seconds)}, at ${rate}.`);
    reportFiles(files, shard ? shardFolder(out, shard) : out);
    if (shard) say(`This is shard ${shard.index} of ${shard.count}. When all are done, "spikewave merge" joins them.`);
    if (report && report.devices.length > 0) console.log(`\n${describeReport(report)}`);
    reportFailures(failures, { total: points, failed: failures.length }, loaded.experiment.model.timeUnit);
  } catch (error) {
    bar.stop();
    if (!signal.aborted) throw error;
    say('Interrupted. No results were written.');
    process.exitCode = EXIT.interrupted;
  }
}
