/** Runs an experiment into a results folder. The window and the command line both come here. */
import { existsSync, statfsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { version } from '../../package.json';
import { estimate } from '../core/experiment/estimate';
import { FORMAT_VERSION, type Experiment } from '../core/experiment/experiment';
import type { Loaded } from '../core/experiment/load';
import { formatScaled } from '../core/format';
import type { Choice, CsvStyle, DeviceInfo, Failure, JobProgress, PointResults } from '../core/messages';
import { refuse } from '../core/problem';
import { unlessAborted } from './abort';
import { chooseDevices } from './devices/choose';
import { checkRoom } from './devices/room';
import type { Engine } from './engine';
import { copyOf, portable, type InputPaths } from './input-files';
import { Scheduler } from './scheduler';
import { EXPERIMENT_FILE, RECORD_FILE, ResultFolder } from './store/folder';
import { Writer } from './store/writer';

export interface JobOptions {
  folder: string;
  /** auto, all, or ids with commas between. */
  device: string;
  csv: CsvStyle;
  /** Replace results that the folder holds. */
  force: boolean;
  signal: AbortSignal;
  onChoice?(choice: Choice): void;
  onProgress?(progress: JobProgress): void;
  onResults?(results: PointResults): void;
  onNotice?(message: string): void;
}

export interface JobOutcome {
  files: string[];
  failures: Failure[];
  /** Of solving, without starting devices or writing CSV. */
  seconds: number;
}

/** The spool takes up to twice what the CSV does, and both exist for a moment. */
const DISK_FACTOR = 3;

function checkDisk(folder: string, loaded: Loaded): void {
  let existing = resolve(folder);
  while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
  if (!existsSync(existing)) return;
  const { bavail, bsize } = statfsSync(existing);
  const [needed, free] = [DISK_FACTOR * estimate(loaded).outputBytes, bavail * bsize];
  if (needed <= free) return;
  const [need, have] = [needed, free].map((bytes) => formatScaled(bytes, 'B'));
  refuse(
    '',
    `The results need about ${need} of disk while they are written, and ${have} is free. Lengthen sampleInterval, record less, or choose another disk.`,
  );
}

/** For each point. */
function arraysOf(experiment: Experiment): string[][] {
  const { model, points } = experiment;
  const length = model.arrays(experiment, 0).length > 0 ? points : 0;
  return Array.from({ length }, (_, point) => model.arrays(experiment, point));
}

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** Throws the signal's reason if cancelled. On any failure the folder is left as it was found. */
export async function runJob({ devices, costs }: Engine, loaded: Loaded, options: JobOptions): Promise<JobOutcome> {
  const { model, settings, axes, points } = loaded.experiment;
  const { signal } = options;
  const [startedAt, started] = [new Date().toISOString(), performance.now()];
  const secondsSince = (time: number): number => (performance.now() - time) / 1000;
  const tables = model.tables(settings);
  const { experiment, copies } = portable(loaded.experiment);
  const arrays = arraysOf(loaded.experiment);
  const filesWith = (made: string[][]): string[] =>
    [
      'summary.csv',
      tables.map(({ file }) => file),
      made.flat(),
      'timings.csv',
      EXPERIMENT_FILE,
      [...copies.values()],
    ].flat();
  ResultFolder.check(options.folder, filesWith(arrays), options.force);
  checkDisk(options.folder, loaded);
  const choice = await unlessAborted(chooseDevices(devices, costs, options.device, loaded), signal);

  const folder = await ResultFolder.claim(options.folder, filesWith(arrays), options.force);
  const writer = new Writer(devices.scripts);
  try {
    options.onChoice?.(choice);
    const open = async (device: DeviceInfo): Promise<void> => checkRoom(await devices.open(device), device, loaded);
    await unlessAborted(Promise.all(choice.devices.map(open)), signal);
    // Devices read the copies, so the results are those of the files that stand beside them.
    const paths: InputPaths = {};
    for (const [name, copy] of copies)
      await writeFile((paths[copy] = join(folder.work, copy)), copyOf(loaded.experiment, name));
    const { work } = estimate(loaded);
    const solving = performance.now();
    const launches = await new Scheduler(
      devices,
      loaded,
      { experiment, inputs: paths, folder: folder.work },
      {
        signal,
        progress: (done) =>
          options.onProgress?.({ phase: 'solving', share: done / work, rate: done / secondsSince(solving) }),
        results: (results) => options.onResults?.(results),
        notice: (message) => options.onNotice?.(message),
      },
    ).run(choice.devices);
    const seconds = launches.reduce((sum, launch) => sum + (launch.seconds || 0), 0);

    const writing = performance.now();
    const { timeUnit, element } = model;
    const assembly = {
      folder: folder.work,
      style: options.csv,
      points,
      axes,
      timeUnit,
      element,
      tables,
      measures: model.measures(settings),
      launches,
    };
    const written = (share: number): void => options.onProgress?.({ phase: 'writing', share, rate: work / seconds });
    await unlessAborted(writer.assemble(assembly, written), signal);

    const failures = launches.flatMap((launch) => launch.failures).sort((a, b) => a.point - b.point);
    const stopped = new Set(failures.map(({ point }) => point));
    const files = filesWith(arrays.filter((_, point) => !stopped.has(point)));
    const used = choice.devices.filter(({ id }) => launches.some(({ device }) => device === id));
    const record = {
      version: FORMAT_VERSION,
      program: version,
      state: failures.length === 0 ? 'complete' : 'complete with failures',
      points: { total: points, failed: failures.length },
      devices: used,
      deviceReason: choice.reason,
      timings: {
        startedAt,
        solveSeconds: seconds,
        writeSeconds: secondsSince(writing),
        totalSeconds: secondsSince(started),
      },
      csv: options.csv,
      files,
    };
    await writeFile(join(folder.work, EXPERIMENT_FILE), json(experiment));
    await writeFile(join(folder.work, RECORD_FILE), json(record));
    await folder.commit(files);
    return { files, failures, seconds };
  } catch (error) {
    await writer.close();
    await folder.abandon();
    throw error;
  } finally {
    await writer.close();
  }
}
