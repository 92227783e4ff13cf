// Describing the dog.

import { get, request } from "../api.js";
import { field, form, select } from "../forms.js";
import { h, region } from "../ui.js";

const SIZES = {
  "": "Not sure",
  small: "Small, under 10 kg",
  medium: "Medium",
  large: "Large, over 25 kg",
};

/** @param {string} submit @param {() => unknown} onSaved */
export function dogForm(submit, onSaved) {
  /** @param {{name: string, breed: string, size: string | null, born: string | null}} dog */
  const draw = (dog) =>
    form(
      [
        field("Name", "name", { value: dog.name, required: true, maxlength: 40 }),
        field("Breed or mix", "breed", {
          value: dog.breed,
          maxlength: 40,
          placeholder: "Optional",
        }),
        h(
          "div",
          "pair",
          select("Size", "size", SIZES, dog.size),
          field("Born, roughly", "born", { type: "date", value: dog.born }),
        ),
      ],
      submit,
      async ({ name, breed, size, born }) => {
        const [profile] = await Promise.all([
          get("/api/profile"),
          request("PUT", "/api/dog", {
            name: name.trim(),
            breed: breed.trim(),
            size: size || null,
            born: born || null,
          }),
        ]);
        // What friends are told follows the name, unless the owner has made it something else.
        if (["", dog.name].includes(profile.dog))
          await request("PUT", "/api/profile", { ...profile, dog: name.trim() });
        dog.name = name.trim();
        document.querySelector('meta[name="dog"]')?.setAttribute("content", dog.name);
        await onSaved();
      },
    );
  return region(() => get("/api/dog"), draw).node;
}
