// A step of a plain tree. Each invocation keeps a chain of up to LINKS unbranched compartments in registers, and
// eliminates all but the last of them there. The last links of all chains form a smaller tree, whose nodes are solved by
// cluster-contraction.wgsl. A short chain lacks its first links.

// What a chain's eliminated links add to the diagonal and the rhs of the node above, and the base that the rhs refers to.
// In these arrays the chains below one node stand together, each at its SIBLING.
const CHAIN_DIAGONAL = 6u;
const CHAIN_RHS = 7u;
const CHAIN_BASE = 8u;

// The table has these columns, with a row for each chain. A chain's node in the smaller tree is NODE.
const PART = 0u;
const FIRST_LINK = 1u;
const LAST_LANE = 2u;
const LAST_NODE = 3u;
const NODE = 4u;
const ABOVE = 5u;
const CHILDREN = 6u;
const CHILDREN_END = 7u;
const SIBLING = 8u;

struct Chain {
  part: u32,
  firstLink: u32,
  // The last link's place among its zone's lanes.
  lastLane: u32,
  node: u32,
  above: u32,
  children: u32,
  childrenEnd: u32,
  sibling: u32,
  // The invocation also eliminates the node with its chain's number, which then has these neighbours.
  number: u32,
  parent: u32,
  child: u32,
}

var<private> chain: Chain;
var<private> couplings: array<f32, LINKS>;
var<private> bases: array<f32, LINKS>;
// Elimination turns a link's diagonal and rhs into the weight of the next link and its own part, and then substitution
// turns the rhs into its delta.
var<private> diagonals: array<f32, LINKS>;
var<private> sources: array<f32, LINKS>;
var<private> weightsAbove: array<f32, LINKS>;

fn chainWord(column: u32, number: u32) -> u32 {
  return tables[CHAINS + column * NODES + min(number, NODES - 1)];
}

fn loadChain(number: u32) {
  let record = RECORDS + min(number, NODES - 1);
  chain = Chain(
    chainWord(PART, number), chainWord(FIRST_LINK, number), chainWord(LAST_LANE, number), chainWord(NODE, number),
    chainWord(ABOVE, number), chainWord(CHILDREN, number), chainWord(CHILDREN_END, number), chainWord(SIBLING, number),
    number, tables[record], tables[record + NODES],
  );
  if number >= NODES {
    chain.part = NONE;
    chain.firstLink = LINKS;
    chain.number = NONE;
  }
}

fn loadCoupling(link: u32) {
  if link >= chain.firstLink {
    couplings[link] = axial(chainWord(LAST_NODE, chain.number) + link + 1 - LINKS);
  }
}

fn setEquation(link: u32, diagonal: f32, rhs: f32, base: f32) {
  diagonals[link] = diagonal;
  sources[link] = rhs;
  bases[link] = base;
}

fn deltaOf(link: u32) -> f32 {
  return sources[link];
}

// Within a chain the unknown is base + delta less the last link's base, which is small as delta is.
fn offsetOf(link: u32) -> f32 {
  return opaque(bases[link] - bases[LINKS - 1]);
}

// What the links so far add to the next one and to the node above, and the conductance between those two.
struct Sweep {
  next: vec2f,
  above: vec2f,
  coupling: f32,
}

fn eliminateLink(link: u32, sweep: Sweep) -> Sweep {
  if link < chain.firstLink {
    return Sweep(vec2f(), vec2f(), couplings[link + 1]);
  }
  let own = sweep.next + vec2f(diagonals[link], sources[link] + diagonals[link] * offsetOf(link));
  let down = couplings[link + 1];
  let inverse = 1 / (own.x + sweep.coupling + down);
  weightsAbove[link] = sweep.coupling * inverse;
  diagonals[link] = down * inverse;
  sources[link] = own.y * inverse;
  return Sweep(diagonals[link] * own, sweep.above + weightsAbove[link] * own, weightsAbove[link] * down);
}

// Takes the unknowns of the node above and of the next link, and gives this link's.
fn substituteLink(link: u32, above: f32, next: f32) -> f32 {
  let unknown = sources[link] + weightsAbove[link] * above + diagonals[link] * next;
  sources[link] = unknown - offsetOf(link);
  return unknown;
}

fn eliminateRound(first: u32, end: u32, local: u32) {
  if chain.number >= first && chain.number < end {
    eliminate(chain.number, chain.parent, chain.child);
  }
  barrier();
}

fn substituteRound(first: u32, end: u32, local: u32) {
  if chain.number >= first && chain.number < end {
    substitute(chain.number, chain.parent, chain.child);
  }
  barrier();
}

fn stepSystem(uniformIndex: u32, local: u32, step: i32) {
  let isUsed = chain.firstLink < LINKS;
  assembleAll(local, step, 0);
  let base = bases[LINKS - 1];
  if isUsed {
    let sweep = eliminateChain(Sweep(vec2f(), vec2f(), couplings[0]));
    store(DIAGONAL, chain.node, diagonals[LINKS - 1] + sweep.next.x);
    store(RHS, chain.node, sources[LINKS - 1] + sweep.next.y);
    store(COUPLING, chain.node, sweep.coupling);
    store(BASE, chain.node, base);
    store(CHAIN_DIAGONAL, chain.sibling, sweep.above.x);
    store(CHAIN_RHS, chain.sibling, sweep.above.y);
    store(CHAIN_BASE, chain.sibling, base);
  }
  barrier();
  if isUsed {
    var below = vec2f();
    for (var left = chain.childrenEnd - chain.children; left > 0u; left--) {
      let child = chain.children + left - 1;
      let diagonal = load(CHAIN_DIAGONAL, child);
      below += vec2f(diagonal, load(CHAIN_RHS, child) + diagonal * opaque(load(CHAIN_BASE, child) - base));
    }
    store(DIAGONAL_BELOW, chain.node, below.x);
    store(RHS_BELOW, chain.node, below.y);
  }
  barrier();
  solveTrees(local);
  let above = opaque(load(BASE, chain.above) - base) + load(RHS, chain.above);
  sources[LINKS - 1] = load(RHS, chain.node);
  barrier();
  substituteChain(above, sources[LINKS - 1]);
  finishAll(local, step, 0);
}
