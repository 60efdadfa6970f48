export const product = (counts: readonly number[]): number => counts.reduce((all, count) => all * count, 1);
