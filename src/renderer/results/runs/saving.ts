/** Saves copies of a run's results. */
import { SUMMARY_FILE } from '../../../core/experiment/model';
import { call } from '../../state/bridge';
import { notify } from '../../state/notices';
import { csvStyle } from '../../state/preferences';

const sayWhere = (path: string | null): void => void (path && notify(`Saved ${path}`));

/** Asks where, and saves one point's rows of one of `model.tables(settings)`: traces.csv, spikes.csv, …. */
export const savePoint = (id: string, point: number, file: string): Promise<void> =>
  call('saveRunTable', { id, file, point, csv: csvStyle() }).then(sayWhere);

/** Asks where, and saves the summary of a finished run. */
export const saveSummary = (id: string, file = SUMMARY_FILE): Promise<void> =>
  call('saveRunTable', { id, file, csv: csvStyle() }).then(sayWhere);
export const saveAll = (id: string): Promise<void> => call('saveRun', { id, csv: csvStyle() }).then(sayWhere);
