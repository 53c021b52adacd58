// The scorer switch, the lambda slider, and the cells that open a list.

function showOverall(row, [value, low, high, points, span]) {
  const cell = select(".score.overall", row);
  select("b", cell).textContent = points;
  select(".span", cell).textContent = span;
  select(".interval", cell).setAttribute("x1", `${low}%`);
  select(".interval", cell).setAttribute("x2", `${high}%`);
  select("circle", cell).setAttribute("cx", `${value}%`);
}

function weigh(slider) {
  const stop = slider.valueAsNumber;
  const weight = JSON.parse(slider.dataset.weights)[stop];
  slider.setAttribute("aria-valuetext", `lambda ${weight}`);
  select("#privacy-weight").value = weight.toFixed(2);
  select("#utility-weight").value = (1 - weight).toFixed(2);
  for (const board of selectAll("#leaderboard .board tbody")) {
    const scored = [...board.rows]
      .map((row) => ({ row, overall: JSON.parse(row.dataset.overall)[stop] }))
      .filter(({ overall }) => overall);
    for (const { row, overall } of scored) showOverall(row, overall);
    scored.sort(
      (one, other) =>
        other.row.dataset.measured - one.row.dataset.measured || other.overall[0] - one.overall[0],
    );
    board.prepend(...scored.map(({ row }) => row));
  }
}

for (const slider of selectAll("#lambda")) {
  slider.addEventListener("input", () => weigh(slider));
  weigh(slider);
}

select("#scorer")?.addEventListener("change", ({ target }) => {
  document.documentElement.dataset.scorer = target.value;
  explorers.get("conversation-list")?.refresh();
});

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) explorers.get(opener.dataset.opens).reveal(opener);
});
