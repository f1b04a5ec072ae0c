// The list of models. Each member of a group is offered as a model.

const sizeOf = (model) => model.ngrams.reduce((sum, count) => sum + count, 0) / (model.labels.length || 1);

/** Returns a choice for each model and member, each with a `key` that names it. */
export function choicesOf(listed) {
  return listed.flatMap((model) => {
    const shared = { ...model, labels: undefined, size: sizeOf(model) };
    if (!model.labels.length) return [{ ...shared, key: model.name }];
    return model.labels.map((label) => ({ ...shared, label, key: `${model.name}: ${label}` }));
  });
}

export function largest(models) {
  const rank = (model) => (model.error ? -1 : model.size);
  return models.reduce((best, model) => (rank(model) > rank(best) ? model : best));
}

export function listModels(select, models) {
  const option = (model, name) => new Option(`${name} · order ${model.order}${model.is_stale ? " · stale" : ""}`, model.key);
  const groups = Map.groupBy(models, (model) => (model.label === undefined ? null : model.name));
  select.replaceChildren(...(groups.get(null) ?? []).map((model) => option(model, model.name)));
  groups.delete(null);
  for (const [name, members] of groups) {
    const heading = Object.assign(document.createElement("optgroup"), { label: name });
    heading.append(...members.map((model) => option(model, model.label)));
    select.append(heading);
  }
}
