/** What the commands share. */
import { Session } from '../api/session';

export const EXIT = { failed: 1, badInput: 2, interrupted: 130 } as const;

export async function withSession<T>(threads: number | undefined, use: (session: Session) => Promise<T>): Promise<T> {
  const session = new Session({ threads, singleCall: true });
  try {
    return await use(session);
  } finally {
    session.close();
  }
}

/** Lays rows out as left-aligned columns. */
export function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
