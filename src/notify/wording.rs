//! A message as people read it, whatever the channel.

use jiff::tz::TimeZone;

use crate::store::outbox::Message;

/// When and where it happened. A message that an outage held up must not read as news of this minute.
pub fn dateline(message: &Message) -> String {
    let time = message.at.to_zoned_datetime(TimeZone::system());
    let time = time.strftime("%A %-d %B at %H:%M %Z");
    match &message.camera {
        Some(camera) => format!("{time}, camera {camera}"),
        None => time.to_string(),
    }
}

/// The whole message but its title. It has no links, which would be dead away from home.
pub fn plain(message: &Message) -> String {
    format!("{}\n\n{}", message.body, dateline(message))
}
