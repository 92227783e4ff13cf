use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LENGTH: Duration = Duration::from_secs(180);

/// Homes 0, 1 and 2 on a network that delivers at once. Each accepts whatever it can.
struct Street {
    lines: [Line; 3],
    now: Instant,
    cut: bool,
    events: Vec<(usize, Action)>,
}

impl Street {
    fn new() -> Self {
        Self { lines: Default::default(), now: Instant::now(), cut: false, events: vec![] }
    }

    fn offer(&mut self, from: usize, to: FriendId, number: CallNumber) -> Vec<(usize, Action)> {
        let actions = self.lines[from].offer(Call { friend: to, number, length: LENGTH }, self.now);
        actions.into_iter().map(|action| (from, action)).collect()
    }

    fn in_a_call() -> Self {
        let mut street = Self::new();
        let offer = street.offer(0, 1, 7);
        street.carry_out(offer);
        street.events.clear();
        street
    }

    fn carry_out(&mut self, actions: impl IntoIterator<Item = (usize, Action)>) {
        let mut queue = VecDeque::from_iter(actions);
        while let Some((home, action)) = queue.pop_front() {
            let (actor, more) = match action {
                Action::Send(..) if self.cut => continue,
                Action::Send(to, signal) => {
                    let to = to as usize;
                    (to, self.lines[to].receive(home as FriendId, signal, self.now))
                }
                Action::Asked(call) => (home, self.lines[home].accept(call, LENGTH / 2, self.now)),
                event => {
                    self.events.push((home, event));
                    continue;
                }
            };
            queue.extend(more.into_iter().map(|action| (actor, action)));
        }
    }

    fn wait(&mut self, time: Duration) {
        let until = self.now + time;
        let next = |lines: &[Line]| lines.iter().filter_map(Line::deadline).min();
        while let Some(due) = next(&self.lines).filter(|due| *due <= until) {
            self.now = due;
            for home in 0..self.lines.len() {
                let actions = self.lines[home].tick(due);
                self.carry_out(actions.into_iter().map(|action| (home, action)));
            }
        }
        self.now = until;
    }

    fn numbers(&self) -> [Option<CallNumber>; 3] {
        self.lines.each_ref().map(|line| line.call().map(|call| call.number))
    }

    fn endings(&self) -> Vec<(usize, Ending)> {
        let ending = |(home, action): &(usize, Action)| match action {
            Action::Ended(_, ending) => Some((*home, *ending)),
            _ => None,
        };
        self.events.iter().filter_map(ending).collect()
    }
}

#[test]
fn a_call_lasts_for_the_shorter_of_the_two_lengths() {
    let mut street = Street::in_a_call();
    street.wait(LENGTH / 2 - RENEW);
    assert_eq!(street.numbers(), [Some(7), Some(7), None]);
    street.wait(RENEW);
    assert_eq!(street.endings(), [(0, Ending::TimeUp), (1, Ending::TimeUp)]);
}

#[test]
fn both_dialling_at_once_makes_one_call() {
    let mut street = Street::new();
    let offers = [street.offer(0, 1, 9), street.offer(1, 0, 4)].concat();
    street.carry_out(offers);
    street.wait(LEASE * 2);
    assert_eq!(street.numbers(), [Some(4), Some(4), None]);
    assert!(matches!(street.events[..], [(1, Action::Started(_)), (0, Action::Started(_))]));
}

#[test]
fn a_busy_friend_refuses_and_keeps_its_call() {
    let mut street = Street::in_a_call();
    let offer = street.offer(2, 1, 3);
    street.carry_out(offer);
    assert_eq!(street.numbers(), [Some(7), Some(7), None]);
    assert!(matches!(street.events[..], [(2, Action::Failed(_, Failure::Refused))]));
}

#[test]
fn a_cut_link_ends_the_call_at_both_ends() {
    let mut street = Street::in_a_call();
    street.cut = true;
    street.wait(LEASE);
    assert_eq!(street.endings(), [(0, Ending::LinkLost), (1, Ending::LinkLost)]);
}

#[test]
fn a_home_that_restarts_tells_the_other_that_the_call_is_over() {
    let mut street = Street::in_a_call();
    street.lines[1] = Line::default();
    street.wait(RENEW);
    assert_eq!(street.endings(), [(0, Ending::FriendEnded)]);
}

#[test]
fn a_stale_offer_starts_nothing() {
    let mut street = Street::new();
    street.carry_out([(0, Action::Send(1, Signal::Offer { call: 5, seconds: 180 }))]);
    assert_eq!(street.numbers(), [None; 3]);
    assert!(matches!(street.events[..], [(1, Action::Failed(..))]));
}

#[test]
fn the_friend_learns_of_an_upset_dog_but_not_of_a_person() {
    for (ours, theirs) in
        [(Ending::Upset, Ending::FriendUpset), (Ending::PersonSeen, Ending::FriendEnded)]
    {
        let mut street = Street::in_a_call();
        let actions = street.lines[0].hang_up(ours);
        street.carry_out(actions.into_iter().map(|action| (0, action)));
        assert_eq!(street.endings(), [(0, ours), (1, theirs)]);
    }
}

fn any_signal() -> impl Strategy<Value = Signal> {
    (0..5, 5..9_u64, any::<u32>()).prop_map(|(kind, call, seconds)| match kind {
        0 => Signal::Offer { call, seconds },
        1 => Signal::Accept { call, seconds },
        2 => Signal::Refuse { call },
        3 => Signal::Alive { call },
        _ => Signal::End { call, why: Parting::Other },
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn nothing_that_a_friend_says_starts_a_call_unasked(
        signals in prop::collection::vec(any_signal(), 0..40),
    ) {
        let mut line = Line::default();
        for signal in signals {
            line.receive(1, signal, Instant::now());
            prop_assert_eq!(line.call(), None);
        }
    }

    #[test]
    fn a_third_home_cannot_disturb_a_call(signals in prop::collection::vec(any_signal(), 0..40)) {
        let mut street = Street::in_a_call();
        street.carry_out(signals.into_iter().map(|signal| (2, Action::Send(0, signal))));
        prop_assert_eq!(street.numbers(), [Some(7), Some(7), None]);
    }
}
