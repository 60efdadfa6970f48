/** Opening and saving experiments. */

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

export interface DocumentCommands {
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
}

export interface DocumentEvents {
  /** The user wants the window closed, and there are unsaved changes. */
  closing: null;
}
