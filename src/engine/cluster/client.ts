/** Calls Slurm's own commands. No call goes through a shell. */
import { execFile } from 'node:child_process';
import { refuse } from '../../core/problem';

/** Slurm's default MaxArraySize, which is assumed where `scontrol` does not answer. */
const DEFAULT_ARRAY_SIZE = 1001;
/** These variables would hide jobs from `squeue`, or change how `sbatch` treats our jobs. */
const IGNORED_VARIABLES = /^(SQUEUE_|SBATCH_(ARRAY_INX|WAIT)$)/;
/** The states of a job that has ended. A completing job has no process left that could finish a shard. */
const ENDED = /^(COMPLET|CANCELLED|FAILED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|DEADLINE|PREEMPTED)/;

export interface JobId {
  id: string;
  /** The cluster to which `--clusters` sent the job. */
  cluster?: string;
}

interface Answer {
  ok: boolean;
  stdout: string;
  complaint: string;
}

/** Runs a program. Returns nothing if it is not installed. */
function call(program: string, args: string[]): Promise<Answer | undefined> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !IGNORED_VARIABLES.test(name)));
  return new Promise((resolve) => {
    execFile(program, args, { env, maxBuffer: 2 ** 28 }, (error, stdout, stderr) => {
      const complaint = stderr.trim() || (error ? `${program} ended with ${error.signal ?? error.code ?? ''}` : '');
      resolve(error?.code === 'ENOENT' ? undefined : { ok: !error, stdout, complaint });
    }).stdin?.end();
  });
}

const indented = (text: string): string => text.replace(/^/gm, '  ');

export interface ArrayLimits {
  /** The indices of an array must stay below this. */
  size: number;
  /** The most tasks that one array may have. */
  tasks: number;
}

export async function arrayLimits(): Promise<ArrayLimits> {
  const config = (await call('scontrol', ['show', 'config']))?.stdout ?? '';
  const size = Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(config)?.[1] ?? DEFAULT_ARRAY_SIZE);
  if (size === 0)
    refuse('', 'This cluster allows no job arrays (MaxArraySize is 0). Start each "run --shard i/n" as a job.');
  return { size, tasks: Number(/\bmax_array_tasks=([1-9]\d*)/i.exec(config)?.[1] ?? size) };
}

/** Submits a job. `notice` receives any warning that sbatch printed although it accepted the job. */
export async function sbatch(args: string[], notice: (message: string) => void): Promise<JobId> {
  const answer = await call('sbatch', args);
  if (!answer)
    throw new Error(
      'sbatch was not found. Submit from a login node of a Slurm cluster, where "module load slurm" may be needed. With another scheduler, use "run --shard i/n" and "merge".',
    );
  if (!answer.ok)
    throw new Error(`sbatch refused the job:\n${indented(answer.complaint)}\nIts options go last, after "--".`);
  // A site's wrapper may say more than --parsable asks for.
  const found = [...answer.stdout.matchAll(/^(?:Submitted batch job )?(\d+)(?:;(\S+))?\s*$/gm)].at(-1);
  if (!found) throw new Error(`sbatch gave no job id:\n${indented(`${answer.stdout}${answer.complaint}`.trim())}`);
  if (answer.complaint) notice(answer.complaint);
  return { id: found[1], cluster: found.at(2) };
}

/** A job, or a task of a job array, that is queued or running. */
export interface SlurmTask {
  job: string;
  /** The task's index, if the job is an array. */
  index?: number;
  running: boolean;
}

export async function tasksOf(jobs: JobId[]): Promise<SlurmTask[]> {
  const tasks: SlurmTask[] = [];
  for (const cluster of new Set(jobs.map((job) => job.cluster))) {
    const ids = jobs.filter((job) => job.cluster === cluster).map(({ id }) => id);
    const where = cluster ? [`--clusters=${cluster}`] : [];
    const answer = await call('squeue', ['--noheader', '--array', '--format=%i %T', `--jobs=${ids.join()}`, ...where]);
    // Slurm forgets a job some minutes after its end, and then calls its id invalid.
    if (!answer?.ok && !answer?.complaint.includes('Invalid job id'))
      throw new Error(
        `Whether earlier jobs are still queued is not known:\n${indented(answer?.complaint ?? 'squeue was not found')}`,
      );
    for (const line of answer.stdout.split('\n')) {
      const found = /^(\d+)(?:_(\d+))? +(\w+)/.exec(line.trim());
      if (!found || !ids.includes(found[1]) || ENDED.test(found[3])) continue;
      const index = found.at(2);
      tasks.push({ job: found[1], index: index ? Number(index) : undefined, running: found[3] === 'RUNNING' });
    }
  }
  return tasks;
}
