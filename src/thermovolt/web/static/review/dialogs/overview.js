// The survey's assets: what changed, what was not inspected, and importing the context sheet.

import { button, el, fill } from "../../lib/dom.js";
import { refreshAll } from "../navigation.js";
import { drawBlocks } from "../panels/blocks.js";
import { get, put } from "../server.js";
import { chooseFiles } from "../uploads.js";
import { showDialog } from "./dialog.js";

export async function showOverview() {
  const tables = el("div.tables");
  async function load() {
    const blocks = await get("overview");
    const nothing = el(
      "p.muted",
      {},
      "No listed asset was missed, no file was skipped, and no earlier survey is linked.",
    );
    fill(tables, blocks.length ? drawBlocks(blocks, { isNarrow: false }) : nothing);
  }
  async function importSheet(file) {
    const summary = await put(`context?${new URLSearchParams({ name: file.name })}`, { file });
    await Promise.all([load(), refreshAll()]);
    return summary;
  }
  function content(attempt) {
    async function choose() {
      const [file] = await chooseFiles({ accept: ".csv, .tsv, .txt, .xlsx" });
      await attempt(() => importSheet(file));
    }
    const remark = el(
      "small",
      {},
      "Assets, loads and weather, as CSV or XLSX. It replaces the sheet in use; your own assignments stay.",
    );
    return [el("div.group.wrap", {}, button("Import a context sheet", choose), remark), tables];
  }
  await load();
  await showDialog({ title: "Survey", content, isWide: true });
}
