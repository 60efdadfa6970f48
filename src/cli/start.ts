/** The command line's entry. A GPU takes longer to start than the program does to load, so it goes first. */
import { startGpuAhead } from '../api/head-start';

const [command, ...words] = process.argv.slice(2).flatMap((word) => word.split(/(?<=^--device)=/));
if (command === 'run') startGpuAhead(words.includes('--device') ? words[words.lastIndexOf('--device') + 1] : 'auto');
await import('./main');
