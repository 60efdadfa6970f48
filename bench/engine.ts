/** An engine for the benchmarks that measure below the API. */
import { Session } from '../src/api/session';
import type { Engine } from '../src/engine/schedule/engine';

export async function withEngine<T>(threads: number | undefined, use: (engine: Engine) => Promise<T>): Promise<T> {
  const session = new Session({ threads });
  try {
    return await session.attend({}, undefined, () => use(session.engine()));
  } finally {
    session.close();
  }
}
