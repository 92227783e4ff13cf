//! The alerts commands. They work with the server up or down.

use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::de::value::{Error as ValueError, StrDeserializer};
use serde_json::json;

use super::context::Context;
use crate::config::alerts::DigestTime;
use crate::notify::{Channel, ChannelView, Channels, digest, snooze_end};
use crate::store::outbox::{Delivery, PastAlert};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Test, list and snooze the messages to the owner
    #[command(subcommand)]
    Alerts(Action),
}

#[derive(clap::Subcommand)]
pub enum Action {
    /// Send a test message, and show the receiver's error if it does not arrive
    Test {
        /// email, ntfy, webhook or mqtt [default: all that are set up]
        channel: Option<Channel>,
    },
    /// Show which channels are set up, and how each last fared
    Channels,
    /// Show past alerts and whether they arrived, newest first
    List {
        /// How many to show
        #[arg(long, default_value_t = 20)]
        limit: u32,
    },
    /// Hold back every alert but a smoke alarm
    Snooze {
        /// How long, such as 30m or 2h
        #[arg(value_parser = duration, default_value = "1h")]
        length: Duration,
    },
    /// End a snooze
    Resume,
    /// Show the summary of the last 24 hours, or choose when it is sent each day
    Digest {
        /// A local time such as 20:00, or "off"
        time: Option<DigestTime>,
    },
}

pub fn run(Command::Alerts(action): Command, context: &Context) -> Result<()> {
    match action {
        Action::Test { channel } => test(channel, context),
        Action::Channels => {
            views(context)?.iter().try_for_each(|view| context.print(view, describe_channel(view)))
        }
        Action::List { limit } => {
            let alerts = context.store()?.past_alerts(None, limit)?;
            if alerts.is_empty() {
                eprintln!("No alerts yet.");
            }
            alerts.iter().try_for_each(|alert| context.print(alert, describe_alert(alert)))
        }
        Action::Snooze { length } => snooze(Some(snooze_end(Timestamp::now(), length)?), context),
        Action::Resume => snooze(None, context),
        Action::Digest { time: Some(time) } => {
            let schedule = digest::Schedule::change(&context.config, &context.store()?, time)?;
            let text = match time.0 {
                Some(_) => format!("The digest goes out each day at {time}."),
                None => "The digest is off.".into(),
            };
            context.print(&schedule, text)
        }
        Action::Digest { time: None } => {
            let digest = digest::compose(&context.store()?, Timestamp::now())?;
            context.print(&digest, format_args!("{}\n\n{}", digest.title, digest.body))
        }
    }
}

/// A running server's channels may differ from the config file's, and are the ones that count.
fn views(context: &Context) -> Result<Vec<ChannelView>> {
    match context.server() {
        Ok(server) => server.get("/api/alerts/channels"),
        Err(_) => Channels::load(&context.config, &context.store()?)?.views(),
    }
}

fn test(only: Option<Channel>, context: &Context) -> Result<()> {
    let configured = views(context)?.into_iter().filter(|view| view.settings.is_some());
    let channels: Vec<_> = match only {
        Some(channel) => vec![channel],
        None => configured.map(|view| view.channel).collect(),
    };
    ensure!(
        !channels.is_empty(),
        "no channel is set up: add one in the web app, or add [alerts.email], [alerts.ntfy], \
         [alerts.webhook] or [mqtt] to the config file and restart the server"
    );
    let mut all_arrived = true;
    for channel in channels {
        let delivery = test_one(channel, context)?;
        all_arrived &= delivery.error.is_none();
        context.print(&delivery, describe_delivery(&delivery))?;
    }
    ensure!(all_arrived, "a test message did not arrive");
    Ok(())
}

fn test_one(channel: Channel, context: &Context) -> Result<Delivery> {
    if let Ok(server) = context.server() {
        return server.post(&format!("/api/alerts/channels/{channel}/test"), &json!({}));
    }
    let channels = Channels::load(&context.config, &context.store()?)?;
    let delivery = tokio::runtime::Runtime::new()?.block_on(channels.test(channel, None))?;
    delivery.with_context(|| format!("{channel} is not set up"))
}

fn snooze(until: Option<Timestamp>, context: &Context) -> Result<()> {
    context.store()?.set_snooze(until)?;
    let text = match until {
        Some(until) => format!("Snoozed until {}. A smoke alarm still gets through.", local(until)),
        None => "Alerts are on.".into(),
    };
    context.print(&json!({ "until": until }), text)
}

fn describe_channel(view: &ChannelView) -> String {
    let ChannelView { channel, pending, .. } = view;
    if view.settings.is_none() {
        return format!("{channel}: not set up");
    }
    let last = match &view.last_delivery {
        Some(Delivery { attempted_at: Some(at), error: Some(error), .. }) => {
            format!("failed on {}: {error}", local(*at))
        }
        Some(Delivery { attempted_at: Some(at), .. }) => format!("last worked on {}", local(*at)),
        _ => "never tried".into(),
    };
    format!("{channel}: {pending} waiting, {last}")
}

fn describe_alert(alert: &PastAlert) -> String {
    let mut lines = vec![format!("{}  {}", local(alert.message.at), alert.message.title)];
    lines.extend(alert.deliveries.iter().map(describe_delivery));
    if alert.deliveries.is_empty() {
        lines.push(if alert.snoozed { "snoozed" } else { "sent to no channel" }.into());
    }
    lines.join("\n    ")
}

fn describe_delivery(delivery: &Delivery) -> String {
    let cause = delivery.error.as_ref().map(|error| format!(": {error}")).unwrap_or_default();
    format!("{}: {}{cause}", delivery.channel, delivery.state.name())
}

fn local(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%a %-d %b %H:%M").to_string()
}

fn duration(text: &str) -> Result<Duration, ValueError> {
    crate::config::duration::deserialize(StrDeserializer::new(text))
}
