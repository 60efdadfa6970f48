/** Small things that are kept between launches, each in a file of the user's profile. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFileSync } from 'atomically';
import { app } from 'electron';
import { z } from 'zod';
import { DEFAULT_PREFERENCES, THEMES } from '../core/bridge/desktop';

/** It is read each time, since another window may have written it. A damaged file counts as none. */
function remembered<Value>(name: string, shape: z.ZodType<Value>, fallback: Value) {
  const path = (): string => join(app.getPath('userData'), name);
  return {
    read(): Value {
      try {
        return shape.parse(JSON.parse(readFileSync(path(), 'utf8')));
      } catch {
        return fallback;
      }
    },
    write: (value: Value): void => writeFileSync(path(), JSON.stringify(value, null, 2)),
  };
}

export const PREFERENCES = z.object({ theme: z.enum(THEMES), csv: z.enum(['plain', 'semicolon']) });

export const preferences = remembered('settings.json', PREFERENCES, DEFAULT_PREFERENCES);

export const recentPaths = remembered('recent.json', z.array(z.string()), []);

/** For each experiment's path, the files outside its folder that the user has let it read. */
export const allowedInputs = remembered('allowed-inputs.json', z.record(z.string(), z.array(z.string())), {});

/** The folder of what the user last chose in a file dialog. */
export const lastFolder = remembered('folder.json', z.string(), '');

export const SSH_TARGET = z.strictObject({ host: z.string().max(255), program: z.string().max(1000) });

/** The ssh hosts that were used, with the latest first, and whether that one was still connected. */
export const sshHosts = remembered('hosts.json', z.object({ recent: z.array(SSH_TARGET), connected: z.boolean() }), {
  recent: [],
  connected: false,
});

/** Holds a folder for each run of the library. */
export const libraryFolder = (): string => join(app.getPath('userData'), 'runs');
