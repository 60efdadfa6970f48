import { InputError } from '../../../core/problem';
import type { ProcessGroup, RestartPoint, SolverLimits } from '../../solver';
import type { RankApi } from './rank';

/** Makes collective calls from rank 0 to all ranks of a process group, itself included. */
export class Collective implements ProcessGroup {
  limits: SolverLimits = { maxSteps: 1, grain: 1, exchangeInterval: 1 };

  constructor(private readonly ranks: RankApi[]) {}

  get size(): number {
    return this.ranks.length;
  }

  /** Rank 0 is asked last, so that the others start before this thread is busy. */
  async gather<T>(ask: (rank: RankApi) => Promise<T>): Promise<T[]> {
    return (await Promise.all(this.ranks.toReversed().map(ask))).reverse();
  }

  call<T>(method: string, ...args: unknown[]): Promise<T[]> {
    return this.gather((rank) => rank.call(method, args) as Promise<T>);
  }

  async prepare(step: number, from?: RestartPoint): Promise<void> {
    const limits = (await this.gather((rank) => rank.prepare(step, from))).map((answer) => {
      if (Array.isArray(answer)) throw new InputError(answer);
      return answer;
    });
    const each = (key: keyof SolverLimits): number[] => limits.map((own) => own[key]);
    this.limits = {
      maxSteps: Math.min(...each('maxSteps')),
      grain: Math.max(...each('grain')),
      exchangeInterval: Math.min(...each('exchangeInterval')),
    };
  }
}
