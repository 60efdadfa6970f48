import { z } from 'zod';
import type { ProfilingCommands } from '../../core/bridge/profiling';
import { SIZE_BENCHMARKS } from '../../core/models';
import type { CommandTable } from '../bridge';
import type { Machines } from '../machines';

export const profilingCommands = (machines: Machines): CommandTable<ProfilingCommands> => ({
  peaks: {
    takes: z.tuple([z.strictObject({ names: z.array(z.string()), fresh: z.boolean() })]),
    run: (request) => machines.current.call('peaks', request),
  },
  timeSizes: {
    takes: z.tuple([z.enum(Object.keys(SIZE_BENCHMARKS))]),
    run: (problem) => machines.current.call('timeSizes', problem),
  },
});
