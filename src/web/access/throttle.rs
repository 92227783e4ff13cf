//! Limits on guessing the password. Pure.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};
use std::time::{Duration, Instant};

/// How long a wrong guess counts.
const WINDOW: Duration = Duration::from_secs(5 * 60);
/// Enough for an owner's typing mistakes, and too few for a word list.
const MAX_FROM_ONE: usize = 5;
/// Bounds guessing from many addresses. Browsers that are logged in are not affected.
const MAX_FROM_ALL: usize = 50;

#[derive(Default)]
pub struct Throttle {
    /// Oldest first.
    guesses: VecDeque<(IpAddr, Instant)>,
}

impl Throttle {
    /// Counts a guess before it is judged, so that parallel ones gain nothing, or says how long to wait.
    pub fn admit(&mut self, from: IpAddr, now: Instant) -> Result<(), Duration> {
        self.guesses.retain(|(_, at)| now < *at + WINDOW);
        let from = network(from);
        let own: Vec<_> = self.guesses.iter().filter(|guess| guess.0 == from).collect();
        if own.len() >= MAX_FROM_ONE {
            return Err(own[0].1 + WINDOW - now);
        }
        if self.guesses.len() >= MAX_FROM_ALL {
            return Err(self.guesses[0].1 + WINDOW - now);
        }
        self.guesses.push_back((from, now));
        Ok(())
    }

    /// The guess was right.
    pub fn forgive(&mut self, from: IpAddr) {
        self.guesses.retain(|guess| guess.0 != network(from));
    }
}

/// One IPv6 host has a whole /64 to choose from.
fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(ip) => Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into(),
        ip => ip,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admitted(throttle: &mut Throttle, from: impl Fn(u8) -> String, now: Instant) -> usize {
        (0..=255).filter(|n| throttle.admit(from(*n).parse().unwrap(), now).is_ok()).count()
    }

    #[test]
    fn guesses_are_limited_for_each_network_and_in_all_until_the_window_passes() {
        let (mut throttle, now) = (Throttle::default(), Instant::now());
        assert_eq!(admitted(&mut throttle, |_| "192.0.2.1".into(), now), MAX_FROM_ONE);
        assert_eq!(admitted(&mut throttle, |n| format!("2001:db8::{n}"), now), MAX_FROM_ONE);
        let many = |n| format!("198.51.100.{n}");
        assert_eq!(admitted(&mut throttle, many, now), MAX_FROM_ALL - 2 * MAX_FROM_ONE);
        assert_eq!(admitted(&mut throttle, many, now + WINDOW), MAX_FROM_ALL);
    }
}
