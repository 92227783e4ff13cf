import { get, path, request } from "../api.js";
import { confirmed, copyable, dialog, field, form } from "../forms.js";
import { button, card, h, heading, item, region, show } from "../ui.js";
import { when } from "../words.js";

const password = form(
  [
    h("input", { value: "owner", autocomplete: "username", hidden: true }),
    field("Current password", "current", {
      type: "password",
      autocomplete: "current-password",
      required: true,
    }),
    field(
      "New password",
      "new",
      { type: "password", autocomplete: "new-password", minlength: 8, required: true },
      "Every other browser is logged out.",
    ),
  ],
  "Change password",
  async (values) => {
    await request("PUT", "/api/password", values);
    // The new session has a new CSRF token.
    const done = dialog("Password changed", (close) => button("Done", "primary", close));
    done.addEventListener("close", () => location.reload());
  },
);

/** @param {{name: string, created: string}} token */
function tokenRow({ name, created }) {
  const revoke = () => request("DELETE", path`/api/tokens/${name}`).then(tokens.refresh);
  const ask = () =>
    confirmed(`Revoke ${name}?`, "Whatever uses it stops working at once.", "Revoke", revoke);
  return item(null, name, `Made ${when(created)}`, button("Revoke", "quiet danger", ask));
}

const tokens = region(
  () => get("/api/tokens"),
  (all) => all.length > 0 && h("div", "", all.map(tokenRow)),
);

const newToken = form(
  field("What is it for?", "name", { required: true, maxlength: 60 }),
  "Make a token",
  async (values) => {
    const { token } = await request("POST", "/api/tokens", values);
    newToken.reset();
    dialog("Your new token", () => [
      h(
        "p",
        "",
        "Copy it now: it is not shown again. Send it as ",
        h("code", "", "Authorization: Bearer …"),
        ".",
      ),
      copyable("Token", token),
    ]);
    await tokens.refresh();
  },
);

const logOut = () => request("POST", "/api/logout").then(() => location.assign("/login"));

show(
  heading(
    "Access",
    "Who and what may see your home",
    button("Log out", { "data-log-out": true }, logOut),
  ),
  h(
    "div",
    "halves",
    h(
      "div",
      "column",
      card("Password", password),
      card(
        "Certificate",
        h("p", "muted", "Each phone that shows a warning needs to trust this household once."),
        h("a", { class: "button start", href: "/setup/trust" }, "Show me how"),
      ),
    ),
    card(
      "API tokens",
      h("p", "muted", "For scripts and home automation. A token can do all that these pages can."),
      tokens.node,
      newToken,
    ),
  ),
);
