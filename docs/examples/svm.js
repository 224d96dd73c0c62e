// A small SMO that speaks verify-margin's protocol: verify-margin check-solver --command "node svm.js"
// It needs Node.js 26.
const readline = require("node:readline");

const dot = (a, b) => a.reduce((sum, value, k) => sum + value * b[k], 0);

function kernelOf({ name, gamma }) {
  if (name === "linear") return dot;
  return (a, b) => Math.exp(-gamma * a.reduce((sum, value, k) => sum + (value - b[k]) ** 2, 0));
}

function solve({ X, y, C, kernel }) {
  const k = kernelOf(kernel);
  const K = X.map((a) => X.map((b) => k(a, b)));
  const limit = C ?? Infinity;
  const alpha = y.map(() => 0);
  const gap = [...y]; // y − Σ αy k: the b that would put each row on its margin
  const room = (row, sign) => (sign * y[row] > 0 ? limit - alpha[row] : alpha[row]);
  for (;;) {
    // The most violating pair: i needs b to be large, and j needs it to be small.
    let [i, j] = [-1, -1];
    y.forEach((_, row) => {
      if (room(row, 1) > 1e-12 && (i < 0 || gap[row] > gap[i])) i = row;
      if (room(row, -1) > 1e-12 && (j < 0 || gap[row] < gap[j])) j = row;
    });
    if (gap[i] - gap[j] < 1e-4) return { alpha, b: (gap[i] + gap[j]) / 2 };
    const curvature = Math.max(K[i][i] + K[j][j] - 2 * K[i][j], 1e-12);
    const step = Math.min((gap[i] - gap[j]) / curvature, room(i, 1), room(j, -1));
    alpha[i] += step * y[i];
    alpha[j] -= step * y[j];
    gap.forEach((_, row) => (gap[row] -= step * (K[row][i] - K[row][j])));
  }
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  const supports = ["hard-margin", "soft-margin", "linear", "rbf"];
  console.log(JSON.stringify("protocol" in request ? { supports } : solve(request)));
});
