/** Opening and saving experiments. */
import type { CsvStyle } from '../messages';

/** The contents of data files, by the names that the experiment gives them. */
export type InputFiles = Record<string, Uint8Array>;

export interface OpenedFile {
  name: string;
  text: string;
  inputs: InputFiles;
}

export interface SavedFile {
  name: string;
  /** The text as it was written, which names its data files from its new folder. */
  text: string;
  /** The former name of each data file, by its new name. */
  formerNames: Record<string, string>;
}

/** All that is needed to bring the page's experiment back. */
export interface DocumentDescription {
  name: string;
  text: string;
  savedText: string;
  /** What stands in the text view, if that is not a valid experiment. */
  typed?: string;
  hasFile: boolean;
}

/** There is no `text` if no version of it loads any longer. `trouble` says why the latest does not. */
export type RestoredDocument = Omit<DocumentDescription, 'text'> & {
  text?: string;
  inputs: InputFiles;
  trouble?: string;
};

export interface Startup {
  /** The file that the app was started with, or why it cannot be opened. */
  file?: OpenedFile;
  error?: string;
  /** The experiment that was open at a crash. */
  restored?: RestoredDocument;
  /** The name of another experiment whose edits outlived a crash. */
  spare?: string;
}

export interface RecentFile {
  name: string;
  path: string;
}

export interface CommandRequest {
  text: string;
  name: string;
  hasFile: boolean;
  device: string;
  csv: CsvStyle;
}

export interface CopiedCommand {
  line: string;
  /** The line reads a copy of the experiment, not the user's file. */
  isCopy: boolean;
}

export interface SaveRequest {
  text: string;
  name: string;
  /** Whether to ask for a path. Otherwise the text goes to the file that was last opened or saved. */
  ask: boolean;
  /** The text that the file should still hold, unless another program has changed it. */
  savedText?: string;
}

export interface DocumentCommands {
  start(): Startup;
  recoverSpare(): RestoredDocument | null;
  /** Asks for a file. Its text is checked before it is given. */
  open(): OpenedFile | null;
  /** Asks for a data file, and gives the name by which the experiment may use it. */
  chooseInput(): { name: string; bytes: Uint8Array } | null;
  /** Opens the file that was last dropped on the window. */
  openDropped(): OpenedFile | null;
  /** Puts the files that an example names where runs can read them. */
  unpackExample(name: string): void;
  recentFiles(): RecentFile[];
  /** Only a path from that list is opened. */
  openRecent(path: string): OpenedFile | null;
  clearRecent(): void;
  save(request: SaveRequest): SavedFile | null;
  /** Asks what to do with unsaved changes. */
  askToSave(name: string): 'save' | 'discard' | 'cancel';
  /** Tells the main process of an edit, for the title, the question on closing, and recovery from a crash. */
  describeDocument(state: DocumentDescription): void;
  /** Puts the line for the command line on the clipboard. */
  copyCommand(request: CommandRequest): CopiedCommand;
  close(): void;
}

export interface DocumentEvents {
  /** The user wants the window closed, and there are unsaved changes. */
  closing: null;
  dropped: null;
}

/** The preload script sends the paths of dropped files to the main process on this channel. */
export const DROP_CHANNEL = 'spikewave:drop';
