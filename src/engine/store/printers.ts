/** The threads that turn pieces of a table into CSV text. */
import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { ResultColumn } from '../../core/experiment/model';
import type { CsvStyle } from '../../core/messages';
import type { PackedRows } from '../rows';
import { CODE_RANGE_MB } from '../system/memory';
import { CsvPrinter } from './csv';
import { Piece } from './piece';
import { SharedBytes } from './shared-bytes';

/** Printing makes much short-lived garbage and keeps none, so a small young generation keeps its memory flat. */
export const WRITER_LIMITS = { maxYoungGenerationSizeMb: 4, codeRangeSizeMb: CODE_RANGE_MB };
/** A thread is worth starting for this many values. */
const VALUES_A_THREAD = 2 ** 21;
/** More threads than this would wait for the one that reads the spool. */
const MOST_PRINTERS = 16;

export interface PrintRequest {
  style: CsvStyle;
  /** Absent if they are those of the last request, since their labels may be many. */
  columns?: ResultColumn[];
  parts: PackedRows[];
}

/** Prints pieces on the caller's thread. The text lies in shared memory, and is valid until the next piece. */
export class PiecePrinter {
  private columns: ResultColumn[] = [];
  private csv: CsvPrinter | undefined;
  private readonly text = new SharedBytes();

  /** The style must be the same in every request. */
  print({ style, columns = this.columns, parts }: PrintRequest): Uint8Array {
    this.columns = columns;
    this.csv ??= new CsvPrinter(style, (bytes) => this.text.append(bytes));
    this.text.length = 0;
    for (const rows of parts) this.csv.packed(columns, rows);
    this.csv.flush();
    return this.text.view();
  }
}

/** One piece at a time is filled, printed and written through a printer. */
export class Printer {
  readonly piece = new Piece();
  /** Settles once the last text has been written. */
  free: Promise<unknown> = Promise.resolve();
  private columns: ResultColumn[] | undefined;

  constructor(private readonly run: (request: PrintRequest) => Promise<Uint8Array>) {}

  print(style: CsvStyle, columns: ResultColumn[]): Promise<Uint8Array> {
    const known = this.columns === columns;
    this.columns = columns;
    return this.run({ style, columns: known ? undefined : columns, parts: this.piece.parts });
  }
}

function printerHere(): Printer {
  const printer = new PiecePrinter();
  return new Printer((request) => Promise.resolve(printer.print(request)));
}

/** The thread ends with the one that started it. */
function printerThread(scripts: string): Printer {
  const worker = new Worker(join(scripts, 'printer.js'), { resourceLimits: WRITER_LIMITS });
  let failure: Error | undefined;
  worker.on('error', (error) => (failure = error));
  return new Printer(async (request) => {
    if (failure) throw failure;
    worker.postMessage(request);
    return ((await once(worker, 'message')) as [Uint8Array])[0];
  });
}

export class Printers {
  private readonly threads: Printer[] = [];
  private readonly here = printerHere();
  private turn = 0;

  constructor(
    private readonly scripts: string,
    private readonly cores: number,
  ) {}

  /** Starts the threads that this many values are worth. One alone would gain nothing over the caller's. */
  expect(values: number): void {
    const wanted = Math.min(Math.floor(values / VALUES_A_THREAD), this.cores, MOST_PRINTERS);
    while (wanted > 1 && this.threads.length < wanted) this.threads.push(printerThread(this.scripts));
  }

  next(): Printer {
    return this.threads.length > 0 ? this.threads[this.turn++ % this.threads.length] : this.here;
  }
}
