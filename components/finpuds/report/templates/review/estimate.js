// The share of sentences with a wrong label, and its 95% interval, from a stratified sample.
// Each stratum is {size, answered, wrong}. `corrected` sentences are known to be wrong, in the sample or not.
// Returns null until every stratum has an answer.
function estimate(strata, corrected) {
  if (!strata.length || strata.some((stratum) => !stratum.answered)) return null;
  const Z = 1.96;
  const sum = (term) => strata.reduce((total, stratum) => total + term(stratum), 0);
  const size = sum((stratum) => stratum.size);
  const rate = sum((s) => (s.size * s.wrong) / s.answered) / size;
  // A stratum in which no error has turned up may still have some, so each counts half an answer each way.
  const smoothed = (s) => (s.wrong + 0.5) / (s.answered + 1);
  const variance = sum((s) => ((s.size / size) ** 2 * (1 - s.answered / s.size) * smoothed(s) * (1 - smoothed(s))) / s.answered);
  const overall = sum((s) => s.size * smoothed(s)) / size;
  // Wilson's interval, for the simple random sample that would have this variance.
  const spread = (Z ** 2 * variance) / (overall * (1 - overall));
  const centre = (rate + spread / 2) / (1 + spread);
  const margin = Math.sqrt(spread * rate * (1 - rate) + spread ** 2 / 4) / (1 + spread);
  const shares = [rate, centre - margin, centre + margin].map((share) => Math.min(Math.max(share, corrected / size), 1));
  const [left, least, most] = shares.map((share) => share * size - corrected);
  return { rate: shares, left: [Math.round(left), Math.floor(least + 1e-9), Math.ceil(most - 1e-9)].map((n) => Math.max(n, 0)) };
}
