// The rows of the list: findings worst first, or images by name.

import { message } from "../lib/language.js";
import { listed } from "./wording.js";

const hasSeverity = (severity) => (row) => row.item.severity === severity && row.item.decision !== "dismissed";
const hasVerdict = (verdict) => (row) => row.item.verdict === verdict && !row.item.error;

export const FILTERS = {
  findings: {
    all: () => true,
    unreviewed: (row) => !row.item.decision,
    critical: hasSeverity("critical"),
    serious: hasSeverity("serious"),
    undetermined: hasSeverity("undetermined"),
    minor: hasSeverity("minor"),
    new_or_worse: (row) => ["new", "worse"].includes(row.item.change),
    dismissed: (row) => row.item.decision === "dismissed",
  },
  images: {
    all: () => true,
    with_findings: hasVerdict("findings"),
    healthy: hasVerdict("healthy"),
    not_judged: hasVerdict("not_judged"),
    failed: (row) => row.item.error,
    not_seen: ({ item }) => !(item.seen || item.error || item.verdict === "findings"),
    no_asset: (row) => !row.item.asset,
  },
};

export const namesOf = (image) => ({
  name: image.frame ? message("{file}, frame {frame}", image) : image.file,
  place: listed(image.bay, image.asset, image.phase && message("phase {phase}", image)),
});

export const keyOf = (image, finding) => `${image}/${finding ?? ""}`;

/** "conexion" finds "Conexión". */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

export function rowsOf({ survey, list, filter, search }) {
  const images = new Map(survey.images.map((image) => [image.id, image]));
  const words = folded(search).split(/\s+/).filter(Boolean);
  const matches = ({ name, place, item }) =>
    words.every((word) => folded(`${name} ${place} ${item.headline ?? ""} ${item.note ?? ""}`).includes(word));
  const toRow = (item) => {
    const image = item.image ?? item.id;
    return {
      key: keyOf(image, item.finding),
      image,
      finding: item.finding,
      item,
      shot: images.get(image),
      ...namesOf(images.get(image)),
    };
  };
  return survey[list]
    .filter((item) => images.has(item.image ?? item.id))
    .map(toRow)
    .filter(FILTERS[list][filter])
    .filter(matches);
}
