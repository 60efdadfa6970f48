import { basename, parse } from 'node:path';
import { z } from 'zod';
import { RUN_ID } from '../../api/workbench/library';
import { isRemote } from '../../core/bridge/remote';
import type { RunCommands, RunRequest } from '../../core/bridge/runs';
import { ARGUMENT, type CommandTable } from '../bridge';
import type { Documents } from '../documents';
import type { Machines } from '../machines';
import type { RunDialogs } from '../run-dialogs';
import { stemOf, type Saving } from '../saving';

const { none, text, device, name, count } = ARGUMENT;
const id = z.string().regex(RUN_ID);
const csv = z.enum(['plain', 'semicolon']);
const size = z.number().nonnegative();
const job = { text, device, name, csv: csv.optional() };
const launchGroup = z.strictObject({
  ...{ points: count, nodes: size, steps: size, weight: size },
  ...{ latency: size.optional(), threads: size.optional(), events: size.optional() },
});
const one = <Shape extends z.ZodRawShape>(shape: Shape) => z.tuple([z.strictObject(shape)]);
const ofRun = z.tuple([id]);

export function runCommands(
  machines: Machines,
  documents: Documents,
  dialogs: RunDialogs,
  saving: Saving,
): CommandTable<RunCommands> {
  const at = (id: string) => machines.owning(id);

  async function start({ text, inputsOf, csv = 'plain', throwaway = false, ...request }: RunRequest): Promise<string> {
    const chosen = machines.withDevice(request.device);
    // A rerun is compared with its original, so it goes to that run's machine.
    const machine = inputsOf ? at(inputsOf) : chosen.machine;
    const device = machine === chosen.machine ? chosen.device : 'auto';
    const paths = inputsOf ? (await at(inputsOf).sourceOf(inputsOf)).paths : documents.inputPaths;
    return machine.startRun({ text, paths }, { name: parse(request.name).name, device, csv, throwaway });
  }

  return {
    listRuns: { takes: none, run: () => machines.listRuns() },
    startRun: { takes: one({ ...job, throwaway: z.boolean().optional(), inputsOf: id.optional() }), run: start },
    repeatRun: {
      takes: one({ id, device, csv }),
      async run({ id, csv, ...request }) {
        const { machine, device } = machines.withDevice(request.device);
        const name = at(id)
          .infoOf(id)
          .name.replace(/ \(\d+\)$/, '');
        return machine.startRun(await at(id).sourceOf(id), { name, device, csv, throwaway: false });
      },
    },
    cancelRun: { takes: ofRun, run: (id) => at(id).call('cancelRun', id) },
    resumeRun: { takes: ofRun, run: (id) => at(id).call('resumeRun', id) },
    refreshRun: { takes: ofRun, run: (id) => at(id).call('refreshRun', id) },
    renameRun: {
      takes: one({ id, name: z.string().min(1).max(255) }),
      run: (request) => at(request.id).call('renameRun', request),
    },
    removeRun: { takes: ofRun, run: (id) => (isRemote(id) ? dialogs.removeRemote(at(id), id) : dialogs.remove(id)) },
    openResults: { takes: none, run: () => dialogs.open() },
    revealRun: { takes: ofRun, run: (id) => dialogs.reveal(id) },
    editRun: {
      takes: ofRun,
      async run(id) {
        const { text, paths } = await at(id).sourceOf(id);
        const inputs = await machines.local.runs.reader.api.readInputs(paths);
        Object.assign(documents, { path: undefined, inputPaths: paths });
        return { name: `${stemOf(at(id).infoOf(id))}.json`, text, inputs };
      },
    },
    refinements: { takes: one({ id, point: count }), run: (request) => at(request.id).call('refinements', request) },
    accuracyVerdict: {
      takes: one({ id, point: count, rerun: id, kind: z.enum(['step', 'precision', 'spacing']) }),
      run: (request) => at(request.id).call('accuracyVerdict', request),
    },
    runThresholds: { takes: ofRun, run: (id) => at(id).call('runThresholds', id) },
    estimateRun: {
      takes: one({ text, device, isFloat64: z.boolean(), launchGroups: z.array(launchGroup).min(1), bytes: size }),
      run(request) {
        const { machine, device } = machines.withDevice(request.device);
        return machine.call('estimateRun', { ...request, device });
      },
    },
    runExperiment: { takes: ofRun, run: (id) => at(id).runExperiment(id) },
    lendInputs: {
      takes: ofRun,
      async run(id) {
        const paths = Object.entries((await at(id).sourceOf(id)).paths);
        const lent = paths.map(([name, path]) => ({ name, path, alias: `${id}/${basename(path)}` }));
        for (const { alias, path } of lent) documents.inputPaths = { ...documents.inputPaths, [alias]: path };
        return Object.fromEntries(lent.map(({ name, alias }) => [name, alias]));
      },
    },
    runSummary: {
      takes: one({ id, measures: z.array(z.string()), from: count, count: count.max(2 ** 16) }),
      run: (request) => at(request.id).call('runSummary', request),
    },
    runPoint: {
      takes: one({
        id,
        point: count,
        buckets: count.min(1).max(2 ** 14),
        span: z.tuple([z.number(), z.number()]).optional(),
      }),
      run: (request) => at(request.id).call('runPoint', request),
    },
    saveRunTable: {
      takes: one({ id, file: z.string(), point: count.optional(), csv }),
      run: (request) => saving.table(request),
    },
    saveRun: { takes: one({ id, csv }), run: ({ id, csv }) => saving.allFiles(id, csv) },
    exportRun: { takes: one(job), run: (request) => saving.exportRun(request) },
    cancel: { takes: z.tuple([z.literal('export')]), run: () => saving.cancelExport() },
  };
}
