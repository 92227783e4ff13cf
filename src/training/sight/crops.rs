//! Teaching the heads that judge a crop: dog, person and posture. Every crop is framed by the
//! finder, as it is when serving.

use std::collections::HashMap;

use anyhow::Result;
use rand::{RngExt, SeedableRng};

use super::collage::{Figure, Wardrobe, filmed, smeared, somewhere};
use super::photos::{Boxed, Photo, Set};
use super::views::{area, numbers};
use crate::codec::Picture;
use crate::media::Area;
use crate::perception::models::{Head, fingerprint};
use crate::perception::sight::model::{DOG, HeadSpec, PERSON, POSTURE};
use crate::perception::sight::{Blob, Detail, Finder, Kind, Matter};
use crate::stage::{Canvas, Role};
use crate::training::Workshop;
use crate::training::fit::{Example, Recipe, Seeded, anchor, fit_calibrated, hash};

/// Collages for each kind of figure: at rest, and smeared by movement.
const COLLAGES: [(Option<Role>, usize, usize); 4] = [
    (Some(Role::Dog), 1100, 350),
    (Some(Role::Cat), 900, 350),
    (Some(Role::Person), 450, 100),
    (None, 250, 100),
];
/// The longest smear, over the length of what moved.
const SMEAR: f32 = 0.1;
/// Parts of each empty room that are searched for something to be mistaken about.
const DECOYS: usize = 3;
/// A boxed subject with fewer pixels along its longer side is left out.
const MIN_PIXELS: f32 = 40.0;

const RECIPE: Recipe =
    Recipe { hidden: 0, epochs: 25, rate: 1e-3, decay: 3.0, dropout: 0.3, balance: false, seed: 1 };

pub struct Taught {
    pub heads: Vec<(HeadSpec, Head)>,
    /// Where the dog is in each photo that has no box, by its path.
    pub dogs: HashMap<String, Area>,
}

enum Source<'a> {
    Whole,
    /// The whole photo, small and smeared. Without these only dogs would come poorly filmed in
    /// their own surroundings, and any blurred animal would be a dog.
    Blurred,
    /// As it is, or as a cheap camera far away would show it.
    Boxed(&'a Boxed, bool),
    /// A part of a person, such as the legs alone.
    Limb(&'a Boxed),
    /// Whatever in a part of an empty room is most like that kind.
    Decoy(Kind),
    /// At rest, or smeared.
    Collage(&'a Figure<'a>, bool),
}

struct Crop<'a> {
    photo: &'a Photo,
    source: Source<'a>,
    name: String,
}

/// A crop's likeliest blob of one kind.
struct Seen<'a> {
    features: &'a [f32],
    area: Area,
    likely: bool,
    /// The blob's patches' mean score for cat, or for person.
    strength: f32,
    /// The share of the crop that it fills.
    share: f32,
}

pub fn train(
    workshop: &Workshop,
    finder: &Finder,
    photos: &[Photo],
    wardrobe: &Wardrobe,
) -> Result<Taught> {
    let crops = plan(photos, wardrobe)?;
    let version = fingerprint(&[&finder.patch_head.to_bytes()]);
    let key = |crop: &Crop| format!("{version} {}", crop.name);
    let records =
        workshop.features("Viewing crops", finder.lens.backbone(), &crops, key, |crop| {
            crop.view(finder, wardrobe)
        })?;

    let (mut dog, mut person, mut posture, mut dogs) =
        (Vec::new(), Vec::new(), Vec::new(), HashMap::new());
    for (crop, record) in crops.iter().zip(&records) {
        let example = |seen: &Seen, label: usize, weight: f32| Example {
            // A faint blob is never judged when serving, but tells a little of what is not a subject.
            weight: if seen.likely { weight } else { 0.2 * weight },
            ..Example::new(seen.features.to_vec(), label, &crop.photo.path)
        };
        let [animal, human] = [&record[..2], &record[2..]].map(Seen::from_record);

        if let Some(animal) = animal {
            // Close-ups of dogs outnumber all else, and are the easiest.
            let close_up = matches!(crop.source, Source::Whole) && crop.role() == Some(Role::Dog);
            dog.extend(
                crop.species(&animal)
                    .map(|label| example(&animal, label, if close_up { 0.3 } else { 1.0 })),
            );
            posture.extend(
                crop.posture().filter(|_| animal.likely).map(|label| example(&animal, label, 1.0)),
            );
            if close_up && animal.likely {
                dogs.insert(crop.photo.path.clone(), animal.area);
            }
        }
        person.extend(
            human.and_then(|human| {
                Some(example(&human, usize::from(!crop.is_person(&human)?), 1.0))
            }),
        );
    }
    let teach = |spec: HeadSpec, examples: Vec<Example>| {
        let examples: Vec<_> = examples.iter().collect();
        let mut head = fit_calibrated(spec.labels, &examples, &RECIPE);
        if spec.name != PERSON.name {
            anchor(&mut head, &examples);
        }
        (spec, head)
    };
    Ok(Taught {
        heads: vec![teach(DOG, dog), teach(PERSON, person), teach(POSTURE, posture)],
        dogs,
    })
}

fn plan<'a>(photos: &'a [Photo], wardrobe: &'a Wardrobe) -> Result<Vec<Crop<'a>>> {
    let mut crops = Vec::new();
    for photo in photos {
        let mut sources = Vec::new();
        if matches!(photo.set, Set::Expression | Set::Cats) {
            sources.push(Source::Whole);
        }
        for boxed in photo.boxes.iter().filter(|boxed| boxed.area.size() >= 0.008) {
            sources.extend([Source::Boxed(boxed, false), Source::Boxed(boxed, true)]);
            if boxed.role == Some(Role::Person) && boxed.area.size() >= 0.06 {
                sources.extend([Source::Limb(boxed), Source::Limb(boxed)]);
            }
        }
        if photo.is_empty() {
            sources.extend((0..DECOYS).flat_map(|_| Kind::ALL).map(Source::Decoy));
        }
        let blurred = match photo.set {
            Set::Cats => 2,
            Set::Expression => {
                usize::from(photo.is_miscellany() || hash(&photo.path).is_multiple_of(5))
            }
            _ => 0,
        };
        sources.extend((0..blurred).map(|_| Source::Blurred));
        let named = sources.into_iter().enumerate();
        crops.extend(named.map(|(number, source)| Crop {
            photo,
            source,
            name: format!("{} {number}", photo.path),
        }));
    }
    for (role, still, moving) in COLLAGES {
        let rng = &mut Seeded::seed_from_u64(1);
        for number in 0..still + moving {
            let figure = wardrobe.pick(role, rng)?;
            crops.push(Crop {
                photo: figure.photo,
                source: Source::Collage(figure, number >= still),
                name: format!("{role:?} {number}"),
            });
        }
    }
    Ok(crops)
}

impl Crop<'_> {
    /// What the crop is of, if that is known to be a dog, a cat or a person.
    fn role(&self) -> Option<Role> {
        match self.source {
            Source::Whole | Source::Blurred if self.photo.set == Set::Cats => Some(Role::Cat),
            Source::Whole | Source::Blurred => self.photo.expression().map(|_| Role::Dog),
            Source::Boxed(boxed, _) | Source::Limb(boxed) => boxed.role,
            Source::Decoy(_) => None,
            Source::Collage(figure, _) => figure.role,
        }
    }

    /// The dog head's label for the crop's animal blob.
    fn species(&self, seen: &Seen) -> Option<usize> {
        let pets_about =
            self.photo.boxes.iter().any(|boxed| matches!(boxed.role, Some(Role::Dog | Role::Cat)));
        match self.role() {
            Some(Role::Dog) => seen.likely.then_some(0),
            Some(Role::Cat) => seen.likely.then_some(1),
            // A person in a collage may have a dog beside them.
            Some(Role::Person)
                if matches!(self.source, Source::Collage(..)) && self.has_company() =>
            {
                None
            }
            _ if pets_about => None,
            _ => Some(if self.photo.is_miscellany() && seen.strength >= 0.7 { 1 } else { 2 }),
        }
    }

    /// Whether the crop's person blob is one. Photos of pets and miscellany have people unlabelled.
    fn is_person(&self, seen: &Seen) -> Option<bool> {
        let plain = seen.likely && seen.strength >= 0.7;
        match (&self.source, self.role()) {
            (_, Some(Role::Person)) => seen.likely.then_some(true),
            (Source::Decoy(_), _) => Some(false),
            (Source::Collage(..), _) if self.has_company() => None,
            (Source::Collage(..), Some(_)) => Some(false),
            (Source::Whole, None) if plain && seen.strength >= 0.85 && seen.share >= 0.15 => {
                Some(true)
            }
            _ if self.photo.boxes_of(Role::Person).next().is_some() => None,
            _ => (!plain && (!seen.likely || self.photo.is_miscellany())).then_some(false),
        }
    }

    fn posture(&self) -> Option<usize> {
        match self.source {
            Source::Whole | Source::Blurred => self.photo.posture(None),
            Source::Boxed(boxed, _) => self.photo.posture(Some(boxed)),
            Source::Collage(figure, _) => figure.posture,
            Source::Limb(_) | Source::Decoy(_) => None,
        }
    }

    /// Whether a collage has a dog beside its person, or a person beside its animal.
    fn has_company(&self) -> bool {
        hash(&self.name).is_multiple_of(5)
    }

    /// For each [`Kind`], the features of the likeliest blob and then the rest of its [`Seen`].
    fn view(&self, finder: &Finder, wardrobe: &Wardrobe) -> Result<Vec<Vec<f32>>> {
        let kind = match self.source {
            Source::Decoy(kind) => kind,
            _ => self.role().map_or(Kind::Animal, Role::kind),
        };
        let (picture, focus) = self.compose(finder, wardrobe, kind)?;
        let (width, height) = focus.pixels(picture.size());
        if width.max(height) < MIN_PIXELS / 2.0 {
            return Ok(vec![Vec::new(); 4]);
        }
        let (map, framed) = finder.frame(&picture, kind, focus)?;
        let record = |of: Kind| {
            let blob = if of == kind { framed.clone() } else { map.likeliest(of, Area::WHOLE) };
            blob.map_or_else(Default::default, |blob: Blob| {
                let matter = if of == Kind::Animal { Matter::Cat } else { Matter::Person };
                let patches = blob.patches.len() as f32;
                let strength =
                    blob.patches.iter().map(|&patch| map.score(patch, matter)).sum::<f32>()
                        / patches;
                let rest = vec![
                    f32::from(blob.is_likely()),
                    strength,
                    patches / map.view.grid.cells().len() as f32,
                ];
                [map.features(&blob), [numbers(blob.area), rest].concat()]
            })
        };
        Ok(Kind::ALL.into_iter().flat_map(record).collect())
    }

    fn compose(&self, finder: &Finder, wardrobe: &Wardrobe, kind: Kind) -> Result<(Picture, Area)> {
        let rng = &mut Seeded::seed_from_u64(hash(&self.name));
        let shrunk = |picture: &Picture, scale: f32| {
            let size = [picture.size().0, picture.size().1]
                .map(|side| (side as f32 * scale.min(1.0)) as u32 + 1);
            Canvas::covered(picture, Area::WHOLE, size.into())
        };
        Ok(match self.source {
            Source::Whole => (self.photo.read()?, Area::WHOLE),
            Source::Blurred => {
                let (picture, length) = (self.photo.read()?, rng.random_range(MIN_PIXELS..130.0));
                let small =
                    shrunk(&picture, length / picture.size().0.max(picture.size().1) as f32)?;
                (filmed(smeared(&small, SMEAR * length, rng), rng)?, Area::WHOLE)
            }
            Source::Boxed(boxed, false) => (self.photo.read()?, boxed.area),
            Source::Boxed(boxed, true) => {
                let picture = self.photo.read()?;
                let (width, height) = boxed.area.pixels(picture.size());
                let scale = rng.random_range(MIN_PIXELS..150.0) / width.max(height);
                (filmed(shrunk(&picture, scale)?, rng)?, boxed.area)
            }
            Source::Limb(boxed) => {
                let (picture, part) = (self.photo.read()?, boxed.area.part(somewhere(rng)));
                (filmed(Canvas::covered(&picture, part, (160, 160))?, rng)?, Area::WHOLE)
            }
            Source::Decoy(_) => {
                let picture = filmed(shrunk(&self.photo.read()?, 1.0)?, rng)?;
                let map = finder.map(&picture, somewhere(rng), Detail::Glance)?;
                (picture, map.likeliest(kind, Area::WHOLE).map_or(Area::WHOLE, |blob| blob.area))
            }
            Source::Collage(figure, moving) => {
                let length = rng.random_range(MIN_PIXELS..190.0);
                let mut canvas = wardrobe.backdrop((2.2 * length) as u32, rng)?;
                if self.has_company() {
                    let (role, scale) =
                        if kind == Kind::Person { (Role::Dog, 0.45) } else { (Role::Person, 2.0) };
                    let other = wardrobe.pick(Some(role), rng)?.sprite(scale * length, rng)?;
                    canvas.stand(
                        &other,
                        (if rng.random() { 0.25 } else { 0.75 }, 0.72),
                        rng.random(),
                    );
                }
                let area = canvas.stand(&figure.sprite(length, rng)?, (0.5, 0.72), rng.random());
                if moving {
                    canvas = smeared(&canvas, SMEAR * length, rng);
                }
                (filmed(canvas, rng)?, area.scaled(rng.random_range(0.95..1.35)))
            }
        })
    }
}

impl<'a> Seen<'a> {
    fn from_record(record: &'a [Vec<f32>]) -> Option<Self> {
        let &[.., likely, strength, share] = record[1].as_slice() else { return None };
        Some(Self {
            features: &record[0],
            area: area(&record[1]),
            likely: likely > 0.0,
            strength,
            share,
        })
    }
}
