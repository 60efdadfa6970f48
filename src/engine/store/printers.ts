/** The threads that turn pieces of a table into the bytes of its file. */
import { once } from 'node:events';
import { join } from 'node:path';
import { present } from '../../core/assert';
import type { ResultColumn } from '../../core/experiment/model';
import type { CsvStyle } from '../../core/messages';
import type { PackedRows } from '../rows';
import { CODE_RANGE_MB } from '../system/memory';
import { startThread } from '../system/thread';
import { CsvPrinter } from './csv';
import type { NpyField } from './npy/header';
import { NpyPrinter } from './npy/printer';
import { Piece } from './piece';
import { SharedBytes } from './shared-bytes';

/** Printing makes much short-lived garbage and keeps none, so a small young generation keeps its memory flat. */
export const WRITER_LIMITS = { maxYoungGenerationSizeMb: 4, codeRangeSizeMb: CODE_RANGE_MB };
/** A thread is worth starting for this many values. */
const VALUES_A_THREAD = 2 ** 21;
/** Beyond this many threads, reading the spool and writing the text need the cores more. */
export const MOST_PRINTERS = 12;

export interface TableFormat {
  columns: ResultColumn[];
  style: CsvStyle;
  /** Present if the file is .npy. */
  fields?: NpyField[];
}

export interface PrintRequest {
  /** Absent if it is that of the last request, since a table's labels may be many. */
  format?: TableFormat;
  parts: PackedRows[];
}

/** Prints pieces on the caller's thread. The text lies in shared memory, and is valid until the next piece. */
export class PiecePrinter {
  private format: TableFormat | undefined;
  private csv: CsvPrinter | undefined;
  private readonly npy = new NpyPrinter((bytes) => this.text.append(bytes));
  private readonly text = new SharedBytes();

  /** The style must be the same in every request. */
  print({ format = this.format, parts }: PrintRequest): Uint8Array {
    const { columns, style, fields } = present((this.format = format), "a table's format");
    this.text.length = 0;
    if (fields) {
      for (const rows of parts) this.npy.packed(columns, fields, rows);
    } else {
      this.csv ??= new CsvPrinter(style, (bytes) => this.text.append(bytes));
      for (const rows of parts) this.csv.packed(columns, rows);
      this.csv.flush();
    }
    return this.text.view();
  }
}

/** One piece at a time is filled, printed and written through a printer. */
export class Printer {
  readonly piece = new Piece();
  /** Settles once the last text has been written. */
  free: Promise<unknown> = Promise.resolve();
  private format: TableFormat | undefined;

  constructor(private readonly run: (request: PrintRequest) => Promise<Uint8Array>) {}

  print(format: TableFormat): Promise<Uint8Array> {
    const known = this.format === format;
    this.format = format;
    return this.run({ format: known ? undefined : format, parts: this.piece.parts });
  }
}

function printerHere(): Printer {
  const printer = new PiecePrinter();
  return new Printer((request) => Promise.resolve(printer.print(request)));
}

/** The thread ends with the one that started it. */
function printerThread(scripts: string): Printer {
  const worker = startThread(join(scripts, 'printer.js'), { resourceLimits: WRITER_LIMITS });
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

  /** Without arguments, all is printed on the caller's thread. */
  constructor(
    private readonly scripts = '',
    private readonly cores = 1,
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
