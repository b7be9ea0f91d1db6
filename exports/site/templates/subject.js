// The subject lookup. ?q= searches the volumes' names, and ?id= shows one subject from its shard of each volume.
// Text from the data only ever becomes text nodes.
const { cutoff, volumes } = JSON.parse(document.getElementById("lookup").textContent);
const [found, progress, earlier] = ["found", "progress", "earlier"].map((id) => document.getElementById(id));
const asked = new URLSearchParams(location.search);
// A large volume's names take megabytes, so they are read one list at a time, and only when asked for.
const isLarge = volumes.slice(0, 3).some((volume) => volume.shards > 16);
const mostMatches = 50, mostLanes = 12, rowsAtOnce = 30;

function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const number = (n) => n.toLocaleString("en");
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const minute = (time) => element("time", {}, new Date(time).toISOString().replace(/T(..:..).*/, " $1"));
const chance = (p) => (p > 0.999 ? "over 99.9%" : p < 0.001 ? "under 0.1%" : `${(100 * p).toFixed(1)}%`);
const state = (text) => element("bdi", { class: "state" }, text);
const about = (subject) => element("bdi", { class: "soft" }, [subject.kind.replace(/^measurement\./, ""), subject.facet ?? []].flat().join(" · "));

async function read(volume, name) {
  const path = `lookup/${volume.first_day}/${name}.json`;
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: status ${response.status}`);
  return response.json();
}

// walk reads volumes from the latest back, a few at a time. It goes on by itself until show has something, and then on request.
async function walk(atOnce, fileOf, take, show, from = 0) {
  earlier.hidden = true;
  progress.textContent = "Reading…";
  const to = Math.min(from + atOnce, volumes.length);
  try {
    (await Promise.all(volumes.slice(from, to).map((volume) => read(volume, fileOf(volume))))).forEach(take);
  } catch (error) {
    progress.textContent = `The lookup’s files could not be read (${error.message}). Try reloading the page.`;
    return;
  }
  const hasAny = show(), isWhole = to === volumes.length;
  if (!hasAny && !isWhole) return walk(atOnce, fileOf, take, show, to);
  progress.textContent = !hasAny ? "No such subject is shown here." : isWhole ? "" : `Days before ${volumes[to - 1].first_day} have not been read.`;
  earlier.hidden = isWhole;
  earlier.onclick = () => walk(atOnce, fileOf, take, show, to);
}

function search(query) {
  const words = query.toLowerCase().split(/\s+/), matches = new Map();
  const take = (subjects) => {
    for (const subject of subjects) {
      const text = [subject.subject_id, subject.kind, subject.facet, subject.timeline_id === query ? query : ""].join(" ").toLowerCase();
      if (words.every((word) => text.includes(word))) matches.set(subject.timeline_id, subject);
    }
  };
  const isExact = (subject) => subject.subject_id === query;
  const item = (subject) => element("li", {},
    element("a", { href: `subject.html?id=${subject.timeline_id}` }, element("bdi", {}, subject.subject_id)), " ", about(subject));
  const order = new Intl.Collator("en", { numeric: true });
  return walk(isLarge ? 1 : 3, () => "names", take, () => {
    if (!matches.size) return false;
    const sorted = [...matches.values()].sort((a, b) => isExact(b) - isExact(a) || order.compare(a.subject_id, b.subject_id));
    const more = matches.size > mostMatches ? `. These are the first ${mostMatches}; type more to narrow them.` : "";
    found.replaceChildren(
      element("p", { class: "soft" }, count(matches.size, "subject"), more),
      element("ol", { class: "events" }, ...sorted.slice(0, mostMatches).map(item)));
    return true;
  });
}

function lookUp(id) {
  const readings = new Map();
  let subject;
  // In a shard, an object names a subject and the arrays after it are its readings. A later volume has the last word on one.
  const take = (items) => {
    let at = items.findIndex((item) => item.timeline_id === id);
    if (at < 0) return;
    subject = items[at];
    while (Array.isArray(items[++at])) {
      const [capsule, observedAt, arrivedAt, state, probability, closesAt, resolution, outcome, nextState] = items[at];
      const status = resolution ?? (closesAt < cutoff ? "unscored" : "open");
      if (!readings.has(capsule)) readings.set(capsule, { observedAt, arrivedAt, state, probability, status, outcome, nextState });
    }
  };
  return walk(14, (volume) => (parseInt(id.slice(0, 2), 16) || 0) % volume.shards, take, () => {
    if (!subject) return false;
    const time = (reading) => reading.observedAt ?? reading.arrivedAt;
    show(subject, [...readings.values()].sort((a, b) => time(a) - time(b) || a.arrivedAt - b.arrivedAt));
    return true;
  });
}

// spellsOf gives the unbroken stretches in a state. Each time counts by its last word, and an ambiguous one is passed over.
function spellsOf(readings) {
  const lastWords = new Map(readings.map((reading) => [reading.observedAt, reading])), spells = [];
  for (const { observedAt, state, status } of lastWords.values()) {
    if (observedAt === null || status === "ambiguous") continue;
    const spell = spells.at(-1);
    if (spell) spell.to = observedAt;
    if (spell?.state === state) spell.n++;
    else spells.push({ state, from: observedAt, to: observedAt, n: 1 });
  }
  return spells;
}

// lanes draws a row for each of the commonest states, filled where the subject was in it.
function lanes(spells) {
  const start = spells[0].from, end = spells.at(-1).to, byState = new Map();
  for (const spell of spells) byState.set(spell.state, [...(byState.get(spell.state) ?? []), spell]);
  const seen = (spells) => spells.reduce((n, spell) => n + spell.n, 0);
  const share = (span) => (100 * span) / (end - start || 1);
  const bar = (spell) => element("i", { style: `left:${share(spell.from - start)}%;width:${share(spell.to - spell.from)}%` });
  const lane = ([name, own]) => element("li", {},
    state(name), " ", element("span", { class: "soft" }, `${count(seen(own), "observation")} in ${count(own.length, "spell")}`),
    element("div", { "aria-hidden": true }, ...own.map(bar)));
  const commonest = [...byState].sort((a, b) => seen(b[1]) - seen(a[1])).slice(0, mostLanes);
  return element("figure", { class: "card lanes" },
    element("h3", {}, "States over time"), element("ol", {}, ...commonest.map(lane)),
    element("p", { class: "soft axis" }, minute(start), minute(end)),
    byState.size > mostLanes ? element("p", { class: "soft" }, `The commonest ${mostLanes} of ${number(byState.size)} states.`) : "");
}

function whatHappened({ status, outcome, nextState }) {
  if (status !== "scored") return [element("span", { class: "soft" }, status)];
  if (outcome === 1) return ["stayed"];
  return [element("strong", {}, "changed"), ...(nextState === null ? [] : [" to ", state(nextState)])];
}

function table(readings) {
  const body = element("tbody", {}), more = element("button", {}, "Show more"), onlyChanges = element("input", { type: "checkbox" });
  const row = (reading) => element("tr", {}, ...[
    [reading.observedAt === null ? "no time given" : minute(reading.observedAt)], [state(reading.state)], [chance(reading.probability)], whatHappened(reading),
  ].map((cell) => element("td", {}, ...cell)));
  const fill = (rows) => {
    const chosen = readings.filter((reading) => !onlyChanges.checked || reading.outcome === 0).reverse();
    body.replaceChildren(...chosen.slice(0, rows).map(row));
    more.hidden = rows >= chosen.length;
    more.onclick = () => fill(4 * rows);
  };
  onlyChanges.onchange = () => fill(rowsAtOnce);
  fill(rowsAtOnce);
  const head = element("tr", {}, ...["Observed, UTC", "State", "Chance of staying", "What happened"].map((name) => element("th", {}, name)));
  return [
    element("h2", {}, "Predictions"), element("label", { class: "soft" }, onlyChanges, " Only where it changed"),
    element("table", { id: "readings", class: "words wide" }, element("thead", {}, head), body), more,
  ];
}

function show(subject, readings) {
  const spells = spellsOf(readings), last = spells.at(-1), open = readings.findLast((reading) => reading.status === "open");
  const heading = document.querySelector("h1");
  document.title = `${subject.subject_id} · ${document.querySelector(".name").textContent}`;
  heading.replaceChildren(element("bdi", {}, subject.subject_id));
  heading.className = "subject";
  document.querySelector("form").hidden = true;
  found.replaceChildren(
    element("p", {}, about(subject)),
    element("p", { id: "now" },
      ...(last ? ["Last seen as ", state(last.state), " on ", minute(last.to), " UTC. "] : []),
      ...(spells.length > 1 && last.n > 1 ? ["It has been so since ", minute(last.from), ". "] : []),
      ...(open ? ["The open prediction gives ", element("strong", {}, chance(open.probability)), " that ", state(open.state), " stays."] : ["No prediction is open."])),
    last ? lanes(spells) : "", ...table(readings));
}

const query = (asked.get("q") ?? "").trim();
document.querySelector("input").value = query;
if (asked.has("id")) lookUp(asked.get("id"));
else if (query || !isLarge) search(query);
