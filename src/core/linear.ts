/**
 * Solves a small linear system by Gauss-Jordan elimination with partial pivoting. Each row ends with its right side,
 * and is overwritten.
 */
export function solveLinear(rows: number[][]): number[] {
  for (let i = 0; i < rows.length; i++) {
    const best = rows.reduce((found, row, k) => (k > i && Math.abs(row[i]) > Math.abs(rows[found][i]) ? k : found), i);
    [rows[i], rows[best]] = [rows[best], rows[i]];
    for (const row of rows) {
      const factor = row === rows[i] ? 0 : row[i] / rows[i][i];
      for (let j = i; j < row.length; j++) row[j] -= factor * rows[i][j];
    }
  }
  return rows.map((row, i) => row[rows.length] / row[i]);
}
