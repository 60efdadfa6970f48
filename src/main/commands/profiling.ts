import { z } from 'zod';
import type { ProfilingCommands } from '../../core/bridge/profiling';
import { SIZE_BENCHMARKS } from '../../core/models';
import type { CommandTable } from '../bridge';
import type { Machines } from '../machines';

export const profilingCommands = (machines: Machines): CommandTable<ProfilingCommands> => ({
  peaks: {
    takes: z.tuple([z.strictObject({ names: z.array(z.string()), fresh: z.boolean() })]),
    async run(request) {
      // The panel may show a job of the machine that does not have the live run.
      const others = [machines.local, machines.remote ?? []].flat().filter((other) => other !== machines.current);
      for (const machine of [machines.current, ...others]) {
        const known = await machine.call('peaks', { ...request, fresh: false }).catch(() => ({}));
        if (Object.keys(known).length > 0) return request.fresh ? machine.call('peaks', request) : known;
      }
      return {};
    },
  },
  timeSizes: {
    takes: z.tuple([z.enum(Object.keys(SIZE_BENCHMARKS))]),
    run: (problem) => machines.current.call('timeSizes', problem),
  },
});
