"use strict";
const content = JSON.parse(document.getElementById("content").textContent);
const byId = (id) => document.getElementById(id);

// Strings among the children become text nodes, so nothing that a user named is ever read as markup.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const table = (rows) =>
  html("table", {}, ...rows.map(([name, value]) => html("tr", {}, html("th", {}, name), html("td", {}, value))));
