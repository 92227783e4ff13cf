//! A network of the test's own, since a browser listens on every interface and calls home.

use std::net::Ipv4Addr;

use crate::rig::in_namespace;

/// The one address beside loopback. Browsers make no WebRTC connection without such a network.
pub const LAN: Ipv4Addr = Ipv4Addr::new(192, 168, 77, 2);

/// Runs `test`, and all that it starts, in a home network with no way out.
///
/// Call this once, as the last thing in a test: what comes before it runs twice.
pub fn isolated(test: impl FnOnce()) {
    // The user stays the same and gives up the capabilities, so that Chromium keeps its sandbox.
    // An IPv6 address would come up a second late, and Chromium drops its requests at any change.
    let setup = format!(
        "ip link set lo up
         ip link add lan type veth peer name wall
         ip address add {LAN}/24 dev lan
         ip link set wall addrgenmode none
         ip link set lan addrgenmode none
         ip link set wall up
         ip link set lan up
         ip route add default dev lan
         exec setpriv --ambient-caps=-all \"$@\""
    );
    in_namespace(&["--map-current-user", "--keep-caps"], &setup, test);
}
