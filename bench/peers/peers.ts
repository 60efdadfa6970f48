/** The peers by name, the choice among them, and one timed run of any. */
import { cProgram, pythonScript, type Program } from './programs';

const JAX_TRIAL = 'import jax; jax.devices("gpu")';
const CUPY_TRIAL = 'import cupy; cupy.zeros(1)';

const PEERS = {
  'NEURON, rate tables': () => pythonScript('neuron_cells.py', 'import neuron', 'tables'),
  'NEURON, exact rates': () => pythonScript('neuron_cells.py', 'import neuron', 'exact'),
  'Brian 2, rk2': () => pythonScript('brian_cells.py', 'import brian2', 'rk2'),
  'Brian 2, step written out': () => pythonScript('brian_cells.py', 'import brian2', 'written'),
  'C, fast math': (folder: string) => cProgram('cells.c', folder, '-ffast-math'),
  'C, OpenMP': (folder: string) => cProgram('waves.c', folder),
  'CUDA, fast math': () => pythonScript('cuda_peer.py', CUPY_TRIAL),
  'CUDA stencil': () => pythonScript('skull_peer.py', CUPY_TRIAL, 'stencil'),
  'k-space': () => pythonScript('skull_peer.py', CUPY_TRIAL, 'k-space'),
  JAX: () => pythonScript('jax_peer.py', JAX_TRIAL, 'unrolled'),
  'JAX, not unrolled': () => pythonScript('jax_peer.py', JAX_TRIAL, 'plain'),
};
export type Peer = keyof typeof PEERS;

/** Gives a peer's program, built into `folder`, if the peer was chosen and is on this machine. */
export type PeerFinder = (name: Peer, folder: string) => Program | undefined;

/** Chooses the peers whose names begin with one of the `words`, or all if there are none. */
export function choosePeers(words?: string[]): PeerFinder {
  const begins = (name: string, word: string): boolean => name.toLowerCase().startsWith(word.toLowerCase());
  const known = [...Object.keys(PEERS), 'none'];
  const unknown = words?.find((word) => !known.some((name) => begins(name, word)));
  if (unknown) throw new Error(`There is no peer "${unknown}". Choose from: ${known.join('; ')}.`);
  return (name, folder) => {
    if (words && !words.some((word) => begins(name, word))) return undefined;
    const program = PEERS[name](folder);
    if (!program) console.log(`  ${name}: not found on this machine`);
    return program;
  };
}

export interface PeerLap {
  solveSeconds: number;
  processSeconds: number;
  answers: number[];
}

export function peerLap(program: Program, args: string[], cwd: string, threads?: number): PeerLap {
  const env = { ...process.env, ...(threads && { OMP_NUM_THREADS: String(threads) }) };
  const started = performance.now();
  const [solveSeconds, ...answers] = program(args, { cwd, env });
  return { solveSeconds, processSeconds: (performance.now() - started) / 1000, answers };
}
