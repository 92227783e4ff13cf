import { get, request } from "../api.js";
import { form } from "../forms.js";
import { dogForm } from "../parts/dog.js";
import { profileFields } from "../parts/pairing.js";
import { card, h, heading, region, show, toast } from "../ui.js";

const profile = region(
  () => get("/api/profile"),
  (told) =>
    form(profileFields(told), "Save", (values) =>
      request("PUT", "/api/profile", values).then(() => toast("Saved.")),
    ),
);

show(
  heading("Your dog", "Who barkline is watching over"),
  h(
    "div",
    "halves",
    card(
      "About",
      dogForm("Save", () => profile.refresh().then(() => toast("Saved."))),
    ),
    card(
      "What new friends are told",
      h("p", "muted", "At pairing they get this, and how to reach your server."),
      profile.node,
    ),
  ),
);
