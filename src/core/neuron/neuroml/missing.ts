/** Finds the files that define what a cell's own file uses, where that leaves it to a network to include them. */
import type { Inputs } from '../../experiment/inputs';
import { FileError } from '../../files/error';
import { extensionOf } from '../../files/format';
import { decodeText } from '../../files/text';
import { quote } from '../../problem';
import { readCell } from './cell';
import { NEUROML_LIMIT, openFile, readDocument } from './documents';
import { isSameElement, optional, UndefinedComponent } from './element';

const MAX_SEARCHED = 2000;

function fileDefining({ id, message }: UndefinedComponent, candidates: string[], inputs: Inputs): string {
  const found = candidates
    .filter((name) => decodeText(inputs.read(name, NEUROML_LIMIT)).includes(`"${id}"`))
    .flatMap((name) => {
      const { root, text } = openFile(name, inputs);
      const definition = root.children.find(
        (each) => optional(each, each.tag === 'ComponentType' ? 'name' : 'id') === id,
      );
      return definition ? [{ name, definition, size: text.length }] : [];
    })
    .sort((a, b) => a.size - b.size);
  if (found.length === 0) throw new FileError(message);
  const rival = found.find(({ definition }) => !isSameElement(definition, found[0].definition));
  if (rival)
    throw new FileError(
      `${message} ${quote(found[0].name)} and ${quote(rival.name)} define it differently. Name the right one after the cell's file.`,
    );
  return found[0].name;
}

/** Gives the files that must be included for the document's one cell to be read. */
export function missingIncludes(file: string, inputs: Inputs, companions: string[][]): string[] {
  const includes: string[] = [];
  for (;;) {
    try {
      readCell(
        readDocument(file, inputs),
        undefined,
        includes.map((name) => readDocument(name, inputs)),
      );
      return includes;
    } catch (error) {
      if (!(error instanceof UndefinedComponent)) throw error;
      const lists = companions.map((names) =>
        names.filter((name) => ['nml', 'xml'].includes(extensionOf(name)) && ![file, ...includes].includes(name)),
      );
      includes.push(fileDefining(error, lists.find(({ length }) => length > 0)?.slice(0, MAX_SEARCHED) ?? [], inputs));
    }
  }
}
