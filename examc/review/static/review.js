const $ = (id) => document.getElementById(id);
const home = $("home").pathname;
const form = $("mark");

// Saves go one at a time, each with the revisions that the one before it returned.
const revisions = form && JSON.parse(form.dataset.revisions);
let saved = form && JSON.stringify(decision());
let saving = Promise.resolve(true);
let discarding = false;
let typing;

function decision() {
  return {
    points: $("points").value,
    comment: $("comment").value,
    items: [...form.querySelectorAll("[name=item]:checked")].map((box) => Number(box.value)),
  };
}

const unsaved = () => form && JSON.stringify(decision()) !== saved;

async function post(path, body) {
  let response;
  try {
    response = await fetch(home + path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ exercise: form.dataset.exercise, ...body }),
    });
    if (response.ok) {
      $("problem").textContent = "";
      return await response.json();
    }
    $("problem").textContent = `Not saved. ${await response.text()} `;
  } catch {
    $("problem").textContent = "Not saved. Is examc review still running? ";
  }
  $("status").textContent = "";
  if (response?.status === 409) {
    const reload = Object.assign(document.createElement("button"), { type: "button" });
    reload.textContent = "Drop my change and show theirs";
    reload.onclick = () => {
      discarding = true;
      location.reload();
    };
    $("problem").append(reload);
  }
  return null;
}

function save(always = false) {
  clearTimeout(typing);
  if (!form) return saving;
  // Who gets the mark is settled now, not when its turn comes.
  const { paper } = form.dataset;
  const papers = $("together")?.checked ? Object.keys(revisions) : [paper];
  const mark = decision();
  saving = saving.then(async () => {
    if (!always && JSON.stringify(mark) === saved) return true;
    $("status").textContent = "Saving…";
    const seen = Object.fromEntries(papers.map((key) => [key, revisions[key]]));
    const reply = await post("mark", { paper, revisions: seen, ...mark });
    if (!reply) return false;
    saved = JSON.stringify(mark);
    Object.assign(revisions, reply.revisions);
    show(reply, papers.length);
    return true;
  });
  return saving;
}

function show(reply, count) {
  $("points-now").textContent = reply.points || "–";
  $("waiting-count").textContent = reply.waiting;
  $("status").textContent = `Saved${reply.points && ` ${reply.points}`}${count > 1 ? ` for ${count} students` : ""}`;
  $("stale")?.remove();
  const lines = reply.history.map(([at, marker, change]) => `${at}, ${marker}: ${change}`);
  $("history").replaceChildren(
    ...lines.map((line) => Object.assign(document.createElement("li"), { textContent: line })),
  );
}

async function leave(address) {
  if (await save()) location.assign(address);
}

function setPoints(points) {
  $("points").value = points;
  save();
}

async function editRubric(event) {
  event.preventDefault();
  const { dataset } = event.target;
  const action = event.submitter.value;
  if (action === "remove" && !confirm("Remove this item from everyone who has it?")) return;
  const body = {
    ...Object.fromEntries(new FormData(event.target)),
    action,
    id: Number(dataset.id ?? 0),
    version: Number(dataset.version ?? 0),
    from_full: Boolean(dataset.fromFull),
  };
  if ((await save()) && (await post("rubric", body))) location.reload();
}

function press(event) {
  const field = event.target.matches("textarea, input:not([type=checkbox])");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.target === $("points"))) {
    event.preventDefault();
    leave($("waiting")?.href ?? home);
  } else if (event.key === "Escape" && field) {
    event.target.blur();
  } else if (!field && $("shortcuts").checked && !(event.ctrlKey || event.metaKey || event.altKey)) {
    const target = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
    if (!target) return;
    event.preventDefault();
    if (target.matches("a, button, [type=checkbox]")) return target.click();
    target.closest("details")?.setAttribute("open", "");
    target.focus();
    if (target.matches("input")) target.select();
  }
}

function remember(element, property, event) {
  element[property] = localStorage.getItem(element.id) !== "false";
  element.addEventListener(event, () => localStorage.setItem(element.id, element[property]));
}

$("hide-names").addEventListener("change", async ({ target }) => {
  document.cookie = `names=${target.checked ? "hidden" : "shown"}; path=${home}; samesite=strict`;
  if (await save()) location.reload();
});

if (form) {
  form.addEventListener("change", ({ target }) => {
    if (target !== $("together")) return save();
    // A reload, as after a change to the rubric, must not widen the mark to the group again.
    const address = new URL(location);
    if (target.checked) address.searchParams.delete("alone");
    else address.searchParams.set("alone", "1");
    history.replaceState(null, "", address);
    if (target.checked) save(true);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  $("comment").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(save, 1500);
  });
  $("full").onclick = () => setPoints(form.dataset.most);
  $("zero").onclick = () => setPoints("0");
  $("confirm")?.addEventListener("click", () => save(true));
  for (const item of document.querySelectorAll("form.rubric")) item.addEventListener("submit", editRubric);
  document.addEventListener("keydown", press);
  document.addEventListener("click", (event) => {
    const link = event.target.closest(`a[href^="${home}"]`);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    leave(link.href);
  });
  addEventListener("beforeunload", (event) => unsaved() && !discarding && event.preventDefault());
  remember($("shortcuts"), "checked", "change");
  remember($("prompt"), "open", "toggle");
}
