/** A worker thread that answers each piece of a table with its CSV text. */
import { parentPort } from 'node:worker_threads';
import { present } from '../../core/assert';
import { PiecePrinter, type PrintRequest } from '../store/printers';

const port = present(parentPort, 'the parent thread');
const printer = new PiecePrinter();

port.on('message', (request: PrintRequest) => port.postMessage(printer.print(request)));
