/** The warnings that arise while a job runs. The user hears each at once, and the journal keeps it for run.json. */
export class Notices {
  readonly all: string[] = [];
  private taken = 0;

  constructor(private readonly say: (message: string) => void) {}

  readonly add = (message: string): void => {
    this.all.push(message);
    this.say(message);
  };

  /** Gives the warnings that came since the last call. */
  takeNew(): string[] {
    const fresh = this.all.slice(this.taken);
    this.taken = this.all.length;
    return fresh;
  }
}
