/** The one bridge between the window and the main process. The window never names a path. */
import type { Choice, DeviceInfo, Frame, JobProgress, LiveControl, PointResults } from './messages';
import type { Profile } from './profile/profile';
import type { KnownPeaks } from './profile/report';
import type { ProblemName, SizeTiming } from './profile/sizes';

/** The contents of data files, by the names that the experiment gives them. */
export type InputFiles = Record<string, Uint8Array>;

export interface OpenedFile {
  name: string;
  text: string;
  inputs: InputFiles;
}

export interface SavedFile {
  name: string;
  /** As written: it names its data files from its new folder. */
  text: string;
  /** What each of those was called before. */
  formerNames: Record<string, string>;
}

export type JobKind = 'sweep' | 'export';

export interface JobRequest {
  text: string;
  device: string;
  /** Suggests the names of files. */
  name: string;
}

export interface JobDone {
  failed: number;
  seconds: number;
  /** Where the results went. */
  folder: string;
}

/** A command gives null where the user cancelled it. */
export interface Commands {
  /** The file that the app was started with. */
  startingFile(): OpenedFile | null;
  /** Asks for a file. Its text is checked before it is given. */
  open(): OpenedFile | null;
  /** Asks for a data file, and gives the name by which the experiment may use it. */
  chooseInput(): { name: string; bytes: Uint8Array } | null;
  /** Without `ask`, it goes to the file that was last opened or saved. */
  save(request: { text: string; name: string; ask: boolean }): SavedFile | null;
  /** What to do with unsaved changes. */
  askToSave(name: string): 'save' | 'discard' | 'cancel';
  /** For the title, and for the question on closing. */
  describeDocument(state: { name: string; edited: boolean }): void;
  close(): void;
  devices(): DeviceInfo[];
  control(control: LiveControl): void;
  frameDrawn(): void;
  sweep(request: JobRequest): JobDone | null;
  /** Saves the last sweep's summary.csv, or all its files. Gives the path. */
  saveSweep(request: { name: string; all: boolean }): string | null;
  /** Asks for a folder, and runs the experiment into it. */
  exportRun(request: JobRequest): JobDone | null;
  cancel(kind: JobKind): void;
  /** Measures these devices if `fresh`, and else gives those that were measured before. */
  peaks(request: { names: string[]; fresh: boolean }): KnownPeaks;
  /** Sends each timing as it is taken. */
  timeSizes(problem: ProblemName): void;
  /** Asks where to save it, and gives the path. */
  saveProfile(request: { kind: 'trace' | 'sizes'; text: string }): string | null;
}

export type MenuCommand = 'open' | 'save' | 'saveAs' | 'export' | 'close';

export interface Events {
  frame: Frame;
  choice: Choice;
  liveFailed: string;
  progress: JobProgress & { kind: JobKind };
  sweepChoice: Choice;
  sweepResults: PointResults;
  profile: { kind: JobKind; profile: Profile };
  sizeTiming: SizeTiming;
  notice: string;
  menu: MenuCommand;
}

export type Reply<Value> = { value: Value } | { error: string };

export interface Bridge {
  call<Name extends keyof Commands>(
    name: Name,
    ...args: Parameters<Commands[Name]>
  ): Promise<Reply<ReturnType<Commands[Name]>>>;
  on<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): void;
}

export const CALL_CHANNEL = 'spikewave:call';
export const eventChannel = (name: keyof Events): string => `spikewave:event:${name}`;
