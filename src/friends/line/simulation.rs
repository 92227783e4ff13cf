//! A seeded simulation of 1,000 households, each with a real [`Line`], on a network that loses,
//! repeats, delays and reorders messages, while links are cut and servers crash.

use std::collections::{BTreeMap, HashMap, HashSet};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;

const HOMES: usize = 1000;
const BUSY_FOR: Duration = Duration::from_mins(8);
const LENGTH: Duration = Duration::from_secs(40);
const LOSS: f64 = 0.1;
const REPEATED: f64 = 0.05;
/// One message in a hundred is held up for as long as this.
const SLOWEST: Duration = Duration::from_secs(3);

enum Event {
    /// The home's dog, owner or hardware does something.
    Whim,
    Dial(usize),
    Arrive(usize, Signal),
    Tick,
}

#[derive(Default)]
struct Home {
    line: Line,
    /// Down, or cut off, until then.
    silent_until: Option<Instant>,
    tick_due: Option<Instant>,
    live: Option<Call>,
}

#[derive(Debug, Default)]
struct Tally {
    crossed: u32,
    busy: u32,
    crashes_in_call: u32,
    cuts_in_call: u32,
}

struct World {
    random: StdRng,
    now: Instant,
    homes: Vec<Home>,
    events: BTreeMap<(Instant, u64), (usize, Event)>,
    scheduled: u64,
    /// Which home agreed to talk to which, in which call.
    consents: HashSet<(usize, usize, CallNumber)>,
    /// For each call, when each home that joined it left it.
    left: HashMap<CallNumber, Vec<(usize, Instant, Instant)>>,
    joined: HashMap<usize, Instant>,
    tally: Tally,
}

impl World {
    fn run(seed: u64) -> Self {
        let start = Instant::now();
        let mut world = Self {
            random: StdRng::seed_from_u64(seed),
            now: start,
            homes: (0..HOMES).map(|_| Home::default()).collect(),
            events: BTreeMap::new(),
            scheduled: 0,
            consents: HashSet::new(),
            left: HashMap::new(),
            joined: HashMap::new(),
            tally: Tally::default(),
        };
        for home in 0..HOMES {
            world.within(Duration::from_mins(1), home, Event::Whim);
        }
        while let Some(((at, _), (home, event))) = world.events.pop_first() {
            world.now = at;
            match event {
                Event::Whim if at < start + BUSY_FOR => world.whim(home),
                Event::Whim => {}
                Event::Dial(friend) => world.dial(home, friend),
                Event::Arrive(from, signal) if !world.is_silent(home) => {
                    world.deliver(home, from, signal);
                }
                Event::Arrive(..) => {}
                Event::Tick => world.act(home, |line| line.tick(at)),
            }
        }
        world
    }

    fn at(&mut self, when: Instant, home: usize, event: Event) {
        self.scheduled += 1;
        self.events.insert((when, self.scheduled), (home, event));
    }

    fn within(&mut self, longest: Duration, home: usize, event: Event) {
        let when = self.now + longest.mul_f64(self.random.random());
        self.at(when, home, event);
    }

    fn is_silent(&self, home: usize) -> bool {
        self.homes[home].silent_until.is_some_and(|until| self.now < until)
    }

    fn whim(&mut self, home: usize) {
        let friend = (home + [1, 2, HOMES - 1, HOMES - 2][self.random.random_range(0..4)]) % HOMES;
        let outage = Some(self.now + Duration::from_secs(self.random.random_range(0..15)));
        let in_call = u32::from(self.homes[home].live.is_some());
        match self.random.random_range(0..10) {
            0 => {
                self.tally.crashes_in_call += in_call;
                self.leave(home);
                self.homes[home] = Home { silent_until: outage, ..Home::default() };
            }
            1 => {
                self.tally.cuts_in_call += in_call;
                self.homes[home].silent_until = outage;
            }
            2 => self.act(home, |line| line.hang_up(Ending::HungUp)),
            3 | 4 => {
                self.dial(home, friend);
                self.within(Duration::from_millis(50), friend, Event::Dial(home));
            }
            _ => self.dial(home, friend),
        }
        self.within(Duration::from_mins(2), home, Event::Whim);
    }

    fn dial(&mut self, home: usize, friend: usize) {
        let call =
            Call { friend: friend as FriendId, number: self.random.random(), length: LENGTH };
        if self.homes[home].line.call().is_none() {
            self.consents.insert((home, friend, call.number));
        }
        let now = self.now;
        self.act(home, |line| line.offer(call, now));
    }

    fn deliver(&mut self, home: usize, from: usize, signal: Signal) {
        // Dialling a friend is consent to the call that the friend dials at the same moment.
        if let (Signal::Offer { call, .. }, Some(ours)) = (signal, self.homes[home].line.engaged)
            && (ours.stage, ours.call.friend) == (Stage::Offered, from as FriendId)
        {
            self.tally.crossed += u32::from(self.consents.insert((home, from, call)));
        }
        let now = self.now;
        self.act(home, |line| line.receive(from as FriendId, signal, now));
    }

    fn act(&mut self, home: usize, input: impl FnOnce(&mut Line) -> Vec<Action>) {
        for action in input(&mut self.homes[home].line) {
            match action {
                Action::Send(to, signal) => self.send(home, to as usize, signal),
                Action::Asked(call) => self.answer(home, call),
                Action::Started(call) => self.join(home, call),
                Action::Ended(call, _) => assert_eq!(self.leave(home), Some(call)),
                Action::Failed(..) => assert_eq!(self.homes[home].live, None),
            }
        }
        let due = self.homes[home].line.deadline();
        if let Some(when) = due.filter(|_| due != self.homes[home].tick_due) {
            self.homes[home].tick_due = due;
            self.at(when, home, Event::Tick);
        }
    }

    fn send(&mut self, from: usize, to: usize, signal: Signal) {
        for _ in 0..=u32::from(self.random.random_bool(REPEATED)) {
            if !self.is_silent(from) && !self.random.random_bool(LOSS) {
                let slow = self.random.random_bool(0.01);
                let delay = if slow { SLOWEST } else { Duration::from_millis(200) };
                self.within(delay, to, Event::Arrive(from, signal));
            }
        }
    }

    fn answer(&mut self, home: usize, call: Call) {
        if self.random.random_bool(0.2) {
            return self.act(home, |line| line.refuse(call));
        }
        if self.homes[home].line.call().is_some() {
            self.tally.busy += 1;
        } else {
            self.consents.insert((home, call.friend as usize, call.number));
        }
        let now = self.now;
        self.act(home, |line| line.accept(call, LENGTH, now));
    }

    fn join(&mut self, home: usize, call: Call) {
        let friend = call.friend as usize;
        assert_eq!(self.homes[home].live.replace(call), None, "home {home} is in two calls");
        for (one, other) in [(home, friend), (friend, home)] {
            assert!(self.consents.contains(&(one, other, call.number)), "{one} never agreed");
        }
        self.joined.insert(home, self.now);
    }

    fn leave(&mut self, home: usize) -> Option<Call> {
        let call = self.homes[home].live.take()?;
        self.left.entry(call.number).or_default().push((home, self.joined[&home], self.now));
        Some(call)
    }
}

#[test]
fn a_thousand_households_always_come_to_agree() {
    let world = World::run(6);
    assert!(world.homes.iter().all(|home| home.line.call().is_none() && home.live.is_none()));

    let (mut shared, mut full_length, mut worst) = (0, 0, Duration::ZERO);
    for sides in world.left.values() {
        let disagreed = match sides[..] {
            // The confirmation never arrived, so only the caller thought that it had begun.
            [(_, joined, left)] => left - joined,
            [(first, joined, left), (second, _, last_left)] if first != second => {
                shared += 1;
                full_length += u32::from(left - joined > LENGTH - SLOWEST);
                last_left - left
            }
            _ => panic!("a call was joined twice: {sides:?}"),
        };
        worst = worst.max(disagreed);
    }
    let Tally { crossed, busy, crashes_in_call, cuts_in_call } = world.tally;
    println!("{shared} calls, {full_length} in full; {:?}; worst {worst:?}", world.tally);
    assert!(worst <= LEASE + SLOWEST, "one side was alone in a call for {worst:?}");
    assert!(full_length > shared / 2, "loss alone should not end calls");
    assert!(
        shared > 1000 && [crossed, busy, crashes_in_call, cuts_in_call].iter().all(|n| *n > 100)
    );
}
