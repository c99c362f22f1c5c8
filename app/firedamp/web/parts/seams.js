// A model's mines and seams.

const inOrder = (names) => [...names].sort(new Intl.Collator("zh", { numeric: true }).compare);

// The names known for one of the offer's `places`. With a known mine chosen, only its own seams.
export function knownNames({ places, sampled, inputs }, name, chosen) {
  const { levels } = inputs.find((input) => input.name === name);
  const [mine, seam] = places;
  const ofMine = name === seam ? sampled.filter(([own]) => own === chosen[mine]) : [];
  return inOrder(ofMine.length > 0 ? ofMine.map(([, each]) => each).filter(Boolean) : levels);
}
