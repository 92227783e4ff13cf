//! One reading from the look and the sound.

use crate::config::care::Moods;
use crate::perception::{Calls, Expression};

/// Barks count for happy, growls for angry, howls and whines for sad. Abstains unless a dog is heard.
pub fn sound_reading(calls: &Calls) -> Option<Expression> {
    let scores = [calls.bark, 0.0, calls.growl, calls.howl + calls.whine];
    let total: f32 = scores.iter().sum();
    (calls.voice().is_some() && total > 0.0).then(|| scores.map(|score| score / total).into())
}

/// The weighted average. A side that abstains gives its weight to the other.
pub fn fuse(
    look: Option<Expression>,
    sound: Option<Expression>,
    weights: &Moods,
) -> Option<Expression> {
    let (Some(look), Some(sound)) = (look, sound) else { return look.or(sound) };
    let share = weights.look_weight / (weights.look_weight + weights.sound_weight);
    let (look, sound) = (look.scores(), sound.scores());
    Some(std::array::from_fn(|class| share * look[class] + (1.0 - share) * sound[class]).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    const SMILE: Expression = Expression { happy: 1.0, relaxed: 0.0, angry: 0.0, sad: 0.0 };
    const WAIL: Calls = Calls { dog: 0.8, bark: 0.0, growl: 0.0, howl: 0.4, whine: 0.4 };

    #[test]
    fn the_look_weighs_seven_tenths() {
        let fused = fuse(Some(SMILE), sound_reading(&WAIL), &Moods::default()).unwrap();
        assert!((fused.happy - 0.7).abs() < 1e-6 && (fused.sad - 0.3).abs() < 1e-6);
    }

    #[test]
    fn a_side_with_nothing_to_say_gives_up_its_weight() {
        let faint = sound_reading(&Calls { dog: 0.2, ..WAIL });
        assert_eq!(fuse(Some(SMILE), faint, &Moods::default()), Some(SMILE));
        assert_eq!(fuse(None, sound_reading(&WAIL), &Moods::default()).unwrap().sad, 1.0);
        assert_eq!(fuse(None, faint, &Moods::default()), None);
    }
}
