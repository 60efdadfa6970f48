import type { RunOptions } from '../../api/options';
import { runToFolder } from '../../api/run-to-folder';
import { attend, type CommandJob } from '../job';
import { load, type ExperimentFlags } from '../load';
import { interruption } from '../outcome';

type RunFlags = ExperimentFlags &
  Omit<CommandJob, 'signal'> &
  Pick<RunOptions, 'device' | 'csv' | 'force' | 'resume' | 'profile'>;

export async function run(file: string, flags: RunFlags): Promise<void> {
  const { out, device, csv, force, resume, profile } = flags;
  const experiment = await load(file, flags);
  await attend(
    { ...flags, signal: interruption() },
    (session, options) =>
      runToFolder(session.engine, experiment.loaded, out, { ...options, device, csv, force, resume, profile }),
    experiment.nodeName,
  );
}
