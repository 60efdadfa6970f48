/** A stand-in for Slurm's commands. Jobs wait in its queue until a test runs or cancels them. */
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { scratchPath } from './scratch';

/** Each job is a copy of its script and a list of its arguments. The queue has a line for each task. */
const COMMANDS = {
  scontrol: `echo 'MaxArraySize            = 3'`,
  squeue: `[ -s queue ] && cat queue || { echo 'slurm_load_jobs error: Invalid job id specified' >&2; exit 1; }`,
  sbatch: `id=$(($(cat last) + 1)) tasks=
for word; do
  case $word in
    --partition=none) echo 'sbatch: error: invalid partition specified: none' >&2; exit 1 ;;
    --array=*) tasks=$(echo "\${word#*=}" | sed 's/%.*//; s/,/ /g') ;;
  esac
done
cp "$word" $id.sh
printf '%s\\n' "$@" > $id.args
for range in $tasks; do seq -f "$id"'_%g PENDING' \${range%-*} \${range#*-}; done >> queue
[ -n "$tasks" ] || echo "$id PENDING" >> queue
echo $id | tee last`,
};

export function mockSlurm() {
  const folder = scratchPath('slurm');
  mkdirSync(folder);
  for (const [name, body] of Object.entries(COMMANDS))
    writeFileSync(join(folder, name), `#!/bin/sh\ncd "$(dirname "$0")"\n${body}\n`, { mode: 0o755 });
  writeFileSync(join(folder, 'last'), '0');
  writeFileSync(join(folder, 'queue'), '');
  const lines = (file) => readFileSync(join(folder, file), 'utf8').split('\n').slice(0, -1);
  const cancel = (task) => {
    const rest = lines('queue').filter((line) => !line.startsWith(`${task} `));
    writeFileSync(join(folder, 'queue.new'), rest.map((line) => `${line}\n`).join(''));
    renameSync(join(folder, 'queue.new'), join(folder, 'queue'));
  };
  return {
    env: { PATH: `${folder}${delimiter}${process.env.PATH}` },
    queue: () => lines('queue').map((line) => line.split(' ')[0]),
    argsOf: (job) => lines(`${job}.args`),
    cancel,
    /** Runs a task such as '1_2' on three CPUs, in another folder and a bare environment, and gives its log. */
    async run(task) {
      const [job, index] = task.split('_');
      const env = { PATH: process.env.PATH, SLURM_ARRAY_TASK_ID: index, SLURM_CPUS_PER_TASK: '3' };
      const log = await new Promise((resolve) =>
        execFile('sh', [`${job}.sh`], { cwd: folder, env }, (_, __, stderr) => resolve(stderr)),
      );
      cancel(task);
      return log;
    },
  };
}
