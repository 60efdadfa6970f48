/** The names within a results folder. */
import { isNpyTable } from '../../core/experiment/model';

export const WORK_FOLDER = '.unfinished';
/** While files are being moved in and run.json is absent, this file lists the files that runs have put here. */
export const MOVING_FILE = '.moving.json';
/** run.json is removed first and written last, so a folder that has it is complete. */
export const RECORD_FILE = 'run.json';
export const EXPERIMENT_FILE = 'experiment.json';
export const SUBFOLDERS = ['probes', 'fields', 'inputs'];
export const PLAIN_FILE =
  /^((probes\/|fields\/)?[A-Za-z]\w*(\.phase)?(\.\d+)?\.(csv|json|npy|nii|wav)|inputs\/[\w-][\w.-]*)$/;

export const isCsvTable = (file: string): boolean => file.endsWith('.csv') && !file.startsWith('inputs/');
export const isTable = (file: string): boolean => isCsvTable(file) || isNpyTable(file);

/** Whether a device writes the file whole, for one point. */
export const isArrayFile = (file: string): boolean => /^fields\/.*\.(npy|nii)$|^probes\/.*\.wav$/.test(file);
