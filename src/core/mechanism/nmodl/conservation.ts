/** What CONSERVE means. As in NEURON, each sum takes the place of the equation of one of its states. */
import { div, mul, neg, sub, substituting, sum, ZERO, type Term } from '../algebra/terms';
import { splitName, stateTerm, type Assignments, type Conservation } from '../contract';

/** Names the state whose equation each conserved sum replaces: the last that no earlier sum has taken. */
export function dependentStates(conservations: Conservation[]): (string | undefined)[] {
  const taken: (string | undefined)[] = [];
  for (const { weights } of conservations) taken.push([...weights.keys()].findLast((name) => !taken.includes(name)));
  return taken;
}

/** Gives the weighted sum of some values over a sum's members, but for one. */
const sumOfOthers = ({ weights }: Conservation, dependent: string, valueOf: (name: string) => Term): Term =>
  sum([...weights].flatMap(([name, weight]) => (name === dependent ? [] : mul(weight, valueOf(name)))));

/** Gives the initial values with each conserved sum made whole, as NEURON's first step would. */
export function withConservedSums(initial: Assignments, conservations: Conservation[]): Assignments {
  const values = new Map(initial);
  dependentStates(conservations).forEach((dependent, i) => {
    const weight = dependent && conservations[i].weights.get(dependent);
    if (!weight) return;
    const atStart = substituting((word) =>
      splitName(word)[0] === 'state' ? values.get(splitName(word)[1]) : undefined,
    );
    const rest = sub(conservations[i].total, sumOfOthers(conservations[i], dependent, stateTerm));
    values.set(dependent, atStart(div(rest, weight)));
  });
  return values;
}

/** Where `leaks` says that the reactions do not keep a sum, its dependent state makes up for what the others do. */
export function withConservedRates(given: Assignments, conservations: Conservation[], leaks: boolean[]): Assignments {
  const rates = new Map(given);
  const rateOf = (name: string): Term => rates.get(name) ?? ZERO;
  dependentStates(conservations).forEach((dependent, i) => {
    const { weights } = conservations[i];
    for (const name of weights.keys()) rates.set(name, rateOf(name));
    const weight = dependent && weights.get(dependent);
    if (weight && leaks[i]) rates.set(dependent, div(neg(sumOfOthers(conservations[i], dependent, rateOf)), weight));
  });
  return rates;
}
