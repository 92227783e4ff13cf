//! Where an actor is at any moment.

use std::f32::consts::PI;

use super::{Actor, Doing};

/// An actor's place and state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    pub doing: Doing,
    pub feet: (f32, f32),
    pub leftwards: bool,
}

impl Doing {
    /// In body lengths a second.
    fn speed(self) -> f32 {
        match self {
            Self::Pace => 0.8,
            Self::Play => 2.5,
            Self::Rest | Self::Fidget | Self::Away => 0.0,
        }
    }

    /// How high each step lifts the body, over its height, and the steps in a second.
    fn bounce(self) -> (f32, f32) {
        match self {
            Self::Fidget => (0.02, 1.3),
            Self::Pace => (0.03, 2.3),
            Self::Play => (0.3, 1.7),
            Self::Rest | Self::Away => (0.0, 0.0),
        }
    }
}

impl Actor {
    /// At `time`, for a body whose length is that share of the picture's width.
    pub(super) fn pose(&self, time: f32, length: f32) -> Pose {
        let (mut doing, mut since, mut walked) = (Doing::Rest, 0.0, 0.0);
        for act in self.acts.iter().take_while(|act| act.at <= time) {
            walked += doing.speed() * (act.at - since);
            (doing, since) = (act.does, act.at);
        }
        walked += doing.speed() * (time - since);
        let (left, right) = (self.range.0.min(self.x), self.range.1.max(self.x));
        let span = (right - left).max(f32::EPSILON);
        let lap = (self.x - left + walked * length) % (2.0 * span);
        let (lift, steps) = doing.bounce();
        let lift = lift * self.height * ((time - since) * steps * PI).sin().abs();
        Pose { doing, feet: (right - (lap - span).abs(), self.y - lift), leftwards: lap > span }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Act;
    use super::*;

    #[test]
    fn an_actor_turns_at_the_end_of_its_range_and_rests_where_it_stopped() {
        let acts = vec![Act { at: 5.0, does: Doing::Pace }, Act { at: 15.0, does: Doing::Rest }];
        let actor = Actor { x: 0.3, range: (0.1, 0.9), acts, ..Actor::default() };
        let places = [0.0, 5.0, 10.0, 15.0, 99.0].map(|time| actor.pose(time, 0.125));
        assert_eq!(
            places.map(|pose| (pose.feet.0 * 100.0).round()),
            [30.0, 30.0, 80.0, 50.0, 50.0]
        );
        assert_eq!(places.map(|pose| pose.leftwards), [false, false, false, true, true]);
    }
}
