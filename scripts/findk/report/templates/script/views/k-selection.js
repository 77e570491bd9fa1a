// The scores against k, and the explorer that shows the clusters at any other k.

import { createSweepChart } from "../components/charts.js";
import { createClusterLink } from "../components/labels.js";
import { createExampleLink } from "../components/passages.js";
import { PASSAGES, getClusterLabel, getClustering, reportData } from "../data/records.js";
import { navigate, viewState } from "../navigation.js";
import { flattenAndCompact, splitIntoChunks } from "../utils/collections.js";
import {
  createElement,
  createTable,
  createTag,
  findElement,
  joinChildren,
  setChildren,
} from "../utils/dom.js";
import { formatNumber, formatPercent } from "../utils/strings.js";

export function renderScores() {
  const smallSize = [Math.min(innerWidth / 2, 275), innerWidth > 736 ? 250 : 170];
  setChildren(
    findElement("#score"),
    createSweepChart("score", "The score", Math.min(innerWidth - 32, 440), 250),
  );
  setChildren(
    findElement("#silhouette"),
    createSweepChart("silhouette", "The mean silhouette", ...smallSize),
  );
  setChildren(findElement("#wcss"), createSweepChart("wcss", "The sum of squares", ...smallSize));
  const rows = reportData.sweep.map((row) => [
    row.k === reportData.k ? createTag("b", `▸ ${row.k}`) : row.k,
    ...(row.skipped
      ? [createElement("td.text-cell", { colspan: 4 }, `skipped: ${row.skipped}`)]
      : [
          ...[row.score, row.chance, row.silhouette].map((value) => value?.toFixed(3)),
          formatNumber(+row.wcss.toFixed(1)),
        ]),
  ]);
  const headings = ["k", "score", "chance", "silhouette", "sum of squares"];
  const chunks = splitIntoChunks(rows, Math.max(Math.ceil(rows.length / 2), 8));
  setChildren(
    findElement("#score-table"),
    chunks.map((chunk) => createTable("", headings, chunk)),
  );
}

function createClusterItem({ k, sizes, sources, examples }, cluster) {
  const reportedNames = getClustering(reportData.k).names;
  const describeSource = ([source, fraction]) => [
    createTag("b", formatPercent(fraction)),
    " from ",
    createTag("bdi", reportedNames[source]),
  ];
  const passages = examples[cluster].length
    ? examples[cluster]
    : flattenAndCompact([PASSAGES.find((passage) => getClusterLabel(k, passage) === cluster)]);
  return createTag(
    "li",
    createTag(
      "div.cluster-header",
      createTag("b", createClusterLink(k, cluster, "explorer")),
      createTag("span", formatPercent(sizes[cluster] / reportData.includedCount)),
      createTag("span.size", formatNumber(sizes[cluster])),
    ),
    createTag("p.note.sources", joinChildren(sources[cluster].map(describeSource), "; ")),
    passages.map((passage) => createExampleLink(passage, "explorer")),
  );
}

export function renderExplorer() {
  const { k } = viewState;
  const [clustering, slider] = [getClustering(k), findElement("#explorer input")];
  findElement("#explorer").classList.toggle("changed", k !== reportData.k);
  slider.value = reportData.views.indexOf(clustering);
  slider.ariaValueText = findElement("#explorer output").value = `k = ${k}`;
  setChildren(
    findElement("#explorer ol"),
    k === reportData.k
      ? createTag(
          "li.note",
          "This is the k of this report. Move the slider to see another, and where its clusters come from.",
        )
      : [
          clustering.sizes.map((_, cluster) => createClusterItem(clustering, cluster)),
          createTag(
            "li.note",
            "For a full report on these, run again with ",
            createTag("code", `k_final=${k}`),
            ".",
          ),
        ],
  );
}

export function bindExplorerControls() {
  const slider = findElement("#explorer input");
  const selectIndex = (index) =>
    reportData.views[index] && navigate({ k: reportData.views[index].k }, { replace: true });
  slider.oninput = () => selectIndex(+slider.value);
  for (const button of document.querySelectorAll("#explorer .controls button")) {
    const { step, k } = button.dataset;
    button.onclick = () => (k ? navigate({ k: +k }) : selectIndex(+slider.value + +step));
  }
}
