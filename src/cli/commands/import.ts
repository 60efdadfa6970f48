import { importedText } from '../../api/import';
import { refuse } from '../../core/problem';

export function importModel(file: string, more: string[]): void {
  const text = importedText(file, process.cwd(), more);
  process.stdout.write(text ?? refuse('', 'This is neither NeuroML 2 nor a fit of the Allen Cell Types Database.'));
}
