//! Colours as hue, saturation and intensity.

/// The paper parts the hues every 30 degrees.
pub const HUES: usize = 12;

pub type Rgb = [u8; 3];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour {
    /// Which of the [`HUES`]: 0 is red, 4 green and 8 blue.
    pub hue: usize,
    /// This and `intensity` run from 0 to 1.
    pub saturation: f32,
    pub intensity: f32,
}

impl From<Rgb> for Colour {
    fn from(rgb: Rgb) -> Self {
        let [red, green, blue] = rgb.map(|part| f32::from(part) / 255.0);
        let intensity = (red + green + blue) / 3.0;
        let turns =
            (3f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue) / std::f32::consts::TAU;
        Self {
            hue: (turns * HUES as f32).round().rem_euclid(HUES as f32) as usize,
            saturation: if intensity > 0.0 {
                1.0 - red.min(green).min(blue) / intensity
            } else {
                0.0
            },
            intensity,
        }
    }
}

/// What a part of a picture comes to.
pub struct Palette {
    /// The commonest first. A pixel counts by how colourful it is, since grey has no hue to speak of.
    pub hues: [usize; HUES],
    /// Means.
    pub saturation: f32,
    pub intensity: f32,
}

impl Palette {
    pub fn of(pixels: impl Iterator<Item = Rgb>) -> Self {
        let (mut histogram, mut saturation, mut intensity, mut count) =
            ([0.0f32; HUES], 0.0, 0.0, 0.0f32);
        for colour in pixels.map(Colour::from) {
            histogram[colour.hue] += colour.saturation * colour.intensity;
            saturation += colour.saturation;
            intensity += colour.intensity;
            count += 1.0;
        }
        let mut hues = std::array::from_fn(|hue| hue);
        hues.sort_by(|a: &usize, b| histogram[*b].total_cmp(&histogram[*a]));
        Self {
            hues,
            saturation: saturation / count.max(1.0),
            intensity: intensity / count.max(1.0),
        }
    }
}

/// The indices of the pixels in each cell of a square grid over a picture, row by row.
pub fn cells((width, height): (usize, usize), side: usize) -> impl Iterator<Item = Vec<usize>> {
    let span =
        move |index: usize, length: usize| index * length / side..(index + 1) * length / side;
    (0..side * side).map(move |cell| {
        let row = |y: usize| span(cell % side, width).map(move |x| y * width + x);
        span(cell / side, height).flat_map(row).collect()
    })
}
