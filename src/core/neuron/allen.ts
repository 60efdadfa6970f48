/** Writes a cell of the Allen Cell Types Database as an experiment, from its fit, its SWC file and its NMODL files. */
import * as z from 'zod/mini';
import type { ModelImporter } from '../experiment/model-module';
import { readInput, type Inputs } from '../experiment/inputs';
import { parseSource } from '../experiment/source';
import { extensionOf } from '../files/format';
import { decodeText, openingOf } from '../files/text';
import { NMODL } from '../mechanism/nmodl/declare';
import { quote, refuse } from '../problem';
import type { Json, JsonObject } from '../schema/fields';

const PARTS = { soma: 'soma', axon: 'axon', dend: 'basal', apic: 'apical' } as const;
const section = z.enum(Object.keys(PARTS) as (keyof typeof PARTS)[]);
// All-active fits write their numbers in quotes.
const number = z.pipe(z.union([z.number(), z.string().check(z.regex(/\d/))]), z.coerce.number<number | string>());

const FIT = z.object({
  passive: z.tuple([
    z.object({
      ra: z.optional(number),
      e_pas: z.optional(number),
      cm: z.optional(z.array(z.object({ section, cm: number }))),
    }),
  ]),
  conditions: z.tuple([
    z.object({ celsius: number, v_init: number, erev: z.array(z.object({ section, ena: number, ek: number })) }),
  ]),
  genome: z.array(z.object({ section, name: z.string(), value: number, mechanism: z.string() })),
});
type AllenFit = z.infer<typeof FIT>;

/** The Institute's scripts replace the axon by a stub of this many um. */
const STUB_LENGTH = 60;
/** Some of these cells' spikes peak below 0 mV. */
const THRESHOLD = -20;

/** A download has this beside the cell's shape. It marks cut branches, and is no SWC file. */
const MARKERS = /marker(_m)?\.swc$/i;

function readFit(bytes: Uint8Array): AllenFit {
  const { data, error } = FIT.safeParse(parseSource(decodeText(bytes)).value);
  return (
    data ?? refuse(error.issues[0].path.join('.'), 'This is missing, or is not as a fit of the Allen Institute has it.')
  );
}

function theOne(found: string[], wanted: string): string {
  if (found.length === 1) return found[0];
  const problem =
    found.length === 0 ? 'None is beside it' : `There are several: ${found.slice(0, 6).map(quote).join(', ')}`;
  return refuse(
    '',
    `This fit needs ${wanted}. ${problem}. Keep one in its folder, or name it: spikewave import FIT SWC MODFILES.`,
  );
}

/** Sets a value at a path of keys, and makes the objects on the way. */
function setAt(object: JsonObject, [key, ...rest]: string[], value: Json): void {
  if (rest.length === 0) object[key] = value;
  else setAt((object[key] ??= {}) as JsonObject, rest, value);
}

/** `find` gives the files that a test accepts. */
function cellOf(
  { passive: [passive], conditions: [conditions], genome }: AllenFit,
  inputs: Inputs,
  find: (accepts: (name: string) => boolean) => string[],
): JsonObject {
  const cell: JsonObject = {
    morphology: {
      kind: 'swc',
      file: theOne(
        find((name) => extensionOf(name) === 'swc' && !MARKERS.test(name)),
        'an SWC file',
      ),
      stubAxon: STUB_LENGTH,
    },
    v0: conditions.v_init,
    threshold: THRESHOLD,
    axialResistivity: passive.ra,
    // These are NEURON's defaults, which hold in any part that the fit leaves out.
    channels: { pas: { gmax: 1, reversal: passive.e_pas ?? -70 } },
  };
  const setIn = (name: keyof typeof PARTS, keys: string[], value: Json): void => {
    setAt(cell, ['regions', name, 'part'], PARTS[name]);
    setAt(cell, ['regions', name, ...keys], value);
  };
  for (const each of passive.cm ?? []) setIn(each.section, ['capacitance'], each.cm);
  const passiveKeys = new Map([
    ['g_pas', ['gmax', 'pas']],
    ['e_pas', ['reversal', 'pas']],
    ['cm', ['capacitance']],
    ['Ra', ['axialResistivity']],
  ]);
  genome.forEach(({ section: part, name, value, mechanism }, i) => {
    const keys = passiveKeys.get(name);
    if (keys) setIn(part, keys, name === 'g_pas' ? `${value} S/cm2` : value);
    else if (!/^[A-Za-z]\w*$/.test(mechanism) || mechanism in {} || !name.endsWith(`_${mechanism}`))
      refuse(`genome.${i}.name`, `${quote(name)} is no parameter of its mechanism.`);
  });

  const ions = new Set<string>();
  for (const mechanism of new Set(genome.filter(({ name }) => !passiveKeys.has(name)).map((gene) => gene.mechanism))) {
    const genes = genome.filter((gene) => gene.mechanism === mechanism && !passiveKeys.has(gene.name));
    const regions = [...new Set(genes.map((gene) => gene.section))];
    const file = theOne(
      find((name) => `/${name}`.endsWith(`/${mechanism}.mod`)),
      `${mechanism}.mod`,
    );
    const { parameters, ions: needs } = readInput(inputs, file, '', 'nmodl', NMODL.read, NMODL.limit);
    for (const { ion } of needs) ions.add(ion);
    setAt(cell, ['mechanisms', mechanism], { file, regions });
    for (const { section: part, name, value } of genes) {
      const parameter = name.slice(0, -mechanism.length - 1);
      if (!parameters.some((each) => each.name === parameter))
        refuse('genome', `${quote(file)} has no parameter ${quote(parameter)}.`);
      setAt(cell, ['regions', part, 'part'], PARTS[part]);
      if (regions.length > 1) setIn(part, ['mechanisms', mechanism, parameter], value);
      else setAt(cell, ['mechanisms', mechanism, 'parameters', parameter], value);
    }
  }
  for (const { section: part, ena, ek } of conditions.erev) {
    for (const [ion, key, value] of [
      ['na', 'ena', ena],
      ['k', 'ek', ek],
    ] as const) {
      const isCommon = genome.every(
        (gene) =>
          passiveKeys.has(gene.name) ||
          conditions.erev.some((each) => each.section === gene.section && each[key] === value),
      );
      if (ions.has(ion) && isCommon) setAt(cell, ['ions', ion, 'reversal'], value);
      else if (ions.has(ion)) setIn(part, ['ions', ion, 'reversal'], value);
    }
  }
  return cell;
}

export const ALLEN_FIT: ModelImporter = {
  extensions: ['json'],
  recognises(bytes) {
    const text = openingOf(bytes, 1e6);
    return text.includes('"genome"') && text.includes('"passive"') && !text.includes('"populations"');
  },
  experimentOf(file, inputs, companions) {
    const fit = readFit(inputs.read(file));
    const find = (accepts: (name: string) => boolean): string[] =>
      companions.map((names) => names.filter(accepts)).find(({ length }) => length > 0) ?? [];
    const cell = cellOf(fit, inputs, find);
    const isAllActive = fit.genome.some((gene) => gene.section === 'axon' && gene.mechanism !== '');
    return {
      notes: [
        `The axon is replaced by a stub of ${STUB_LENGTH} by 1 um${isAllActive ? ". Some scripts for all-active cells keep the file's diameters instead" : ", as the Allen Institute's scripts do"}.`,
      ],
      experiment: {
        version: 1,
        model: 'neuron',
        duration: 550,
        temperature: fit.conditions[0].celsius,
        populations: { cell: { cell } },
        stimuli: { drive: { kind: 'step', target: 'cell', amplitude: '0.25 nA', start: 100, stop: 500 } },
        probes: { v: { target: 'cell' } },
      },
    };
  },
};
