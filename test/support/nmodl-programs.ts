/** Random NMODL programs. Each part has its tokens, and a function that does what C would do with them. */
import fc from 'fast-check';

/** Each operator's precedence, and what it does. */
const BINARY = {
  '||': [0, (a, b) => a !== 0 || b !== 0],
  '&&': [1, (a, b) => a !== 0 && b !== 0],
  '<': [2, (a, b) => a < b],
  '<=': [2, (a, b) => a <= b],
  '>': [2, (a, b) => a > b],
  '>=': [2, (a, b) => a >= b],
  '==': [2, (a, b) => a === b],
  '!=': [2, (a, b) => a !== b],
  '+': [3, (a, b) => a + b],
  '-': [3, (a, b) => a - b],
  '*': [4, (a, b) => a * b],
  '/': [4, (a, b) => a / b],
  '^': [6, Math.pow],
};
const SIGN = 5;
const ATOM = 7;
const FUNCTIONS = { fabs: Math.abs, exp: Math.exp, tanh: Math.tanh, floor: Math.floor, fmin: Math.min, fmax: Math.max };

/** A program that leaves the finite numbers is passed over. */
function finite(value) {
  fc.pre(Math.abs(Number(value)) < 1e9);
  return Number(value);
}

/** Brackets stand only where precedence needs them. */
const atLevel = (part, level) => (part.level < level ? ['(', ...part.tokens, ')'] : part.tokens);
const atom = (tokens, run) => ({ tokens, level: ATOM, run });

function binary([operator, a, b]) {
  const [level, apply] = BINARY[operator];
  const [left, right] = operator === '^' ? [ATOM, SIGN] : [level, level + 1];
  const tokens = [...atLevel(a, left), operator, ...atLevel(b, right)];
  return { tokens, level, run: (scope) => finite(apply(a.run(scope), b.run(scope))) };
}

const signed = ([sign, a]) => ({
  tokens: [sign, ...atLevel(a, SIGN)],
  level: SIGN,
  run: (scope) => (sign === '-' ? -a.run(scope) : Number(a.run(scope) === 0)),
});

function called([name, ...given]) {
  const args = given.slice(0, FUNCTIONS[name]?.length ?? 1);
  const tokens = [name, '(', ...args.flatMap((each, i) => (i > 0 ? [',', ...each.tokens] : each.tokens)), ')'];
  return atom(tokens, (scope) => finite((FUNCTIONS[name] ?? scope[name])(...args.map((each) => each.run(scope)))));
}

function expressions(names, functions, depth = 3) {
  const leaves = fc.oneof(
    fc.constantFrom('0', '1', '2', '3.', '.5', '25e-2', '1.5E+0').map((text) => atom([text], () => Number(text))),
    fc.constant(atom(['4', '(', 'mV', '/', 'ms', ')'], () => 4)),
    { weight: 4, arbitrary: fc.constantFrom(...names).map((name) => atom([name], (scope) => scope[name].value)) },
  );
  if (depth === 0) return leaves;
  const inner = expressions(names, functions, depth - 1);
  const operators = fc.constantFrom(...Object.keys(BINARY), ...'++--**');
  return fc.oneof(
    leaves,
    { weight: 5, arbitrary: fc.tuple(operators, inner, inner).map(binary) },
    fc.tuple(fc.constantFrom('-', '!'), inner).map(signed),
    fc.tuple(fc.constantFrom(...functions), inner, inner).map(called),
  );
}

/** A scope inherits its caller's variables, and a LOCAL hides one of them. */
const within = (scope, name, value) => Object.assign(Object.create(scope), { [name]: { value } });

const block = ([local, statements]) => ({
  tokens: ['{', ...(local ? ['LOCAL', local] : []), ...statements.flatMap(({ tokens }) => tokens), '}'],
  run(outer) {
    const scope = local ? within(outer, local, 0) : outer;
    for (const statement of statements) statement.run(scope);
  },
});

const assignment = ([name, value]) => ({
  tokens: [name, '=', ...value.tokens],
  run: (scope) => (scope[name].value = value.run(scope)),
});

const choice = ([condition, then, otherwise]) => ({
  tokens: ['if', '(', ...condition.tokens, ')', ...then.tokens, ...(otherwise ? ['else', ...otherwise.tokens] : [])],
  run: (scope) => (condition.run(scope) !== 0 ? then : otherwise)?.run(scope),
});

const loop = ([last, body]) => ({
  tokens: ['FROM', 'n', '=', '1', 'TO', String(last), ...body.tokens],
  run(scope) {
    for (let n = 1; n <= last; n++) body.run(within(scope, 'n', n));
  },
});

function blocks(targets, names, functions, depth) {
  const value = expressions(names, functions);
  const kinds = [{ weight: 3, arbitrary: fc.tuple(fc.constantFrom(...targets), value).map(assignment) }];
  if (depth > 0) {
    const inner = blocks(targets, names, functions, depth - 1);
    const counted = blocks(targets, [...names, 'n'], functions, depth - 1);
    kinds.push(
      { weight: 2, arbitrary: fc.tuple(value, inner, fc.option(inner)).map(choice) },
      { weight: 1, arbitrary: fc.tuple(fc.nat(3), counted).map(loop) },
    );
  }
  const local = fc.constantFrom(undefined, undefined, targets.at(-1));
  return fc.tuple(local, fc.array(fc.oneof(...kinds), { minLength: 1, maxLength: 3 })).map(block);
}

const GAPS = [
  '',
  '',
  ' ',
  '\t',
  '\n',
  '\r\n',
  ' : a = 1 }\n',
  '? ENDCOMMENT\r',
  ' COMMENT\nb = {\nENDCOMMENT ',
  ' UNITSOFF ',
];

function laidOut(tokens, gaps) {
  const needsGap = (i) => /[\w.]$/.test(tokens[i]) && /^[\w.]/.test(tokens[i + 1] ?? '');
  return tokens.map((token, i) => token + (gaps[i % gaps.length] || (needsGap(i) ? ' ' : ''))).join('');
}

const BUILT_IN = Object.keys(FUNCTIONS);

/** Gives a file's text, and `run`, which gives its variables a and b for a voltage v and a parameter p. */
export const PROGRAMS = fc
  .tuple(
    blocks(['own', 'v'], ['v', 'p', 'own'], BUILT_IN, 1),
    blocks(['a', 'b'], ['v', 'p', 'a', 'b', 'w[1]'], [...BUILT_IN, 'own', 'own', 'own'], 2),
    fc.array(fc.constantFrom(...GAPS), { minLength: 1, maxLength: 7 }),
  )
  .map(([own, main, gaps]) => {
    const tokens = [
      ...'NEURON { SUFFIX random RANGE a , b } PARAMETER { p = 1 } ASSIGNED { a b w [ 2 ] }'.split(' '),
      ...['FUNCTION', 'own', '(', 'v', ')', ...own.tokens, 'PROCEDURE', 'main', '(', ')', ...main.tokens],
      ...'BREAKPOINT { a = v b = p w [ 1 ] = v - p main ( ) }'.split(' '),
    ];
    const run = (v, p) => {
      const scope = Object.fromEntries(
        Object.entries({ v, p, a: v, b: p, 'w[1]': v - p }).map(([name, value]) => [name, { value }]),
      );
      scope.own = (argument) => {
        const inner = within(within(scope, 'v', argument), 'own', 0);
        own.run(inner);
        return inner.own.value;
      };
      main.run(scope);
      return { a: scope.a.value, b: scope.b.value };
    };
    return { text: laidOut(tokens, gaps), run };
  });
