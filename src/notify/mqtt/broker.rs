//! How to reach the broker, and what to say when that fails.

use std::time::Duration;

use rumqttc::{ConnectReturnCode, ConnectionError, MqttOptions, TlsConfiguration, Transport};

use crate::config::alerts::Mqtt;
use crate::notify::failure::{Failure, Fault, root_cause};

/// The broker declares barkline offline after one and a half of these.
const KEEP_ALIVE: Duration = Duration::from_secs(30);
/// Commands are a few bytes. Anything past this ends the connection instead of filling memory.
const MAX_INCOMING_BYTES: usize = 64 * 1024;
/// Room for an alert's picture.
const MAX_OUTGOING_BYTES: usize = 4 * 1024 * 1024;

pub fn options(settings: &Mqtt) -> Result<MqttOptions, Failure> {
    // A broker drops a client when another takes its id, and no session is kept between connections.
    let id = format!("barkline{:08x}", rand::random::<u32>());
    let mut options = MqttOptions::new(id, &settings.host, settings.port());
    options.set_keep_alive(KEEP_ALIVE).set_max_packet_size(MAX_INCOMING_BYTES, MAX_OUTGOING_BYTES);
    if !settings.username.is_empty() {
        options.set_credentials(&settings.username, settings.password.expose());
    }
    if settings.tls {
        let tls = crate::tls::client().map_err(Failure::unavailable)?;
        options.set_transport(Transport::Tls(TlsConfiguration::Rustls(tls)));
    }
    Ok(options)
}

pub fn explain(settings: &Mqtt, error: &ConnectionError) -> Failure {
    let broker = format!("{}:{}", settings.host, settings.port());
    match error {
        ConnectionError::ConnectionRefused(
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized,
        ) => Failure::new(Fault::Login, format!("{broker} refused the user name or password")),
        _ => Failure::unavailable(format!("no connection to {broker}: {}", root_cause(error))),
    }
}
