import { basename } from 'node:path';
import { z } from 'zod';
import type { RunCommands } from '../../core/bridge/runs';
import { ARGUMENT, type Service } from '../bridge';
import type { Jobs } from '../../api/workbench';
import { estimateRun } from '../../api/workbench/estimate';
import { runId as id } from '../../api/workbench/library';
import { stemOf } from '../../api/workbench/saving';

const { none, text, device, name, count } = ARGUMENT;
const csv = z.enum(['plain', 'semicolon']);
const size = z.number().nonnegative();
const job = { text, device, name, csv: csv.optional() };
const lot = z.strictObject({
  ...{ points: count, nodes: size, steps: size, weight: size },
  ...{ latency: size.optional(), threads: size.optional() },
});
const one = <Shape extends z.ZodRawShape>(shape: Shape) => z.tuple([z.strictObject(shape)]);

export function runService(jobs: Jobs): Service<RunCommands> {
  const { runs, saving, desk, documents, engine } = jobs;
  const { library, reader, queue } = runs;
  const ofRun = z.tuple([id]);
  const folderOf = (id: string): string => library.get(id).info.folder;
  return {
    listRuns: { takes: none, run: () => runs.list() },
    startRun: {
      takes: one({ ...job, throwaway: z.boolean().optional(), inputsOf: id.optional() }),
      run: (request) => runs.start(request, documents.inputPaths),
    },
    cancelRun: { takes: ofRun, run: (id) => queue.cancel(id) },
    resumeRun: { takes: ofRun, run: (id) => runs.resume(id) },
    repeatRun: { takes: one({ id, device, csv }), run: (request) => runs.repeat(request) },
    renameRun: { takes: one({ id, name: z.string().min(1).max(255) }), run: ({ id, name }) => runs.rename(id, name) },
    refreshRun: { takes: ofRun, run: (id) => runs.refresh(library.get(id)) },
    removeRun: { takes: ofRun, run: (id) => desk.remove(id) },
    openResults: { takes: none, run: () => desk.open() },
    revealRun: { takes: ofRun, run: (id) => desk.reveal(library.get(id)) },
    editRun: {
      takes: ofRun,
      async run(id) {
        const run = library.get(id);
        const [{ paths }, file] = [await library.sourceOf(run), await runs.experiment(id)];
        Object.assign(documents, { path: undefined, inputPaths: paths });
        return { ...file, name: `${stemOf(run)}.json` };
      },
    },
    refinements: {
      takes: one({ id, point: count }),
      run: async ({ id, point }) =>
        reader.api.refinements(folderOf(id), await library.sourceOf(library.get(id)), point),
    },
    movement: {
      takes: one({ id, point: count, other: id, measures: z.array(z.string()) }),
      run: ({ id, point, other, measures }) => reader.api.movement(folderOf(id), point, folderOf(other), measures),
    },
    estimateRun: {
      takes: one({ text, device, wide: z.boolean(), lots: z.array(lot).min(1), bytes: size }),
      run: (request) => estimateRun(engine, request),
    },
    runExperiment: { takes: ofRun, run: (id) => runs.shown(id) },
    lendInputs: {
      takes: ofRun,
      async run(id) {
        const paths = Object.entries((await library.sourceOf(library.get(id))).paths);
        const lent = paths.map(([name, path]) => ({ name, path, alias: `${id}/${basename(path)}` }));
        for (const { alias, path } of lent) documents.inputPaths = { ...documents.inputPaths, [alias]: path };
        return Object.fromEntries(lent.map(({ name, alias }) => [name, alias]));
      },
    },
    runSummary: {
      takes: one({ id, measures: z.array(z.string()), from: count, count: count.max(2 ** 16) }),
      run: (request) => runs.summary(request),
    },
    runPoint: {
      takes: one({
        id,
        point: count,
        buckets: count.min(1).max(2 ** 14),
        span: z.tuple([z.number(), z.number()]).optional(),
      }),
      run: ({ id, ...request }) => reader.api.point(folderOf(id), request),
    },
    saveRunTable: {
      takes: one({ id, file: z.string(), point: count.optional(), csv }),
      run: (request) => saving.table(library.get(request.id), request),
    },
    saveRun: { takes: one({ id, csv }), run: (request) => saving.all(library.get(request.id), request.csv) },
    exportRun: { takes: one(job), run: (request) => jobs.exportRun(request) },
    cancel: { takes: z.tuple([z.literal('export')]), run: () => jobs.cancelExport() },
  };
}
