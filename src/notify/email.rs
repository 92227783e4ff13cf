//! Alerts by email: text, HTML and the picture in one message, over SMTP.

use anyhow::{Context, Result, ensure};
use askama::Template;
use lettre::message::header::{ContentType, HeaderName, HeaderValue};
use lettre::message::{Attachment, Mailbox, MultiPart};
use lettre::transport::smtp::client::{Tls, TlsParameters};
use lettre::{AsyncSmtpTransport, AsyncTransport, Tokio1Executor};

use super::failure::{Failure, Fault, root_cause};
use super::wording;
use crate::config::alerts::{Email, Security};
use crate::store::outbox::{self, Message};

/// A household, not a mailing list: providers take more than this for spam.
const MAX_RECIPIENTS: usize = 20;

#[derive(Template)]
#[template(
    ext = "html",
    source = r#"<!doctype html>
<html lang="en"><body style="font: 16px/1.5 system-ui, sans-serif; max-width: 640px">
<h1 style="font-size: 20px">{{ message.title }}</h1>
{% for line in message.body.lines() %}{{ line }}<br>
{% endfor %}
{%- if message.picture.is_some() -%}
<p><img src="cid:{{ picture_id }}" alt="What the camera saw" style="max-width: 100%"></p>
{%- endif %}
<p style="font-size: 14px; color: #777">{{ dateline }}</p>
</body></html>"#
)]
struct Html<'a> {
    message: &'a Message,
    picture_id: &'a str,
    dateline: String,
}

pub fn check(settings: &Email) -> Result<()> {
    ensure!(
        settings.username.is_empty() || !settings.password.is_empty(),
        "a `username` needs a `password`"
    );
    addresses(settings).map(drop)
}

pub async fn send(settings: &Email, message: &Message) -> Result<(), Failure> {
    let mail = compose(settings, message).map_err(Failure::refused)?;
    let explain = |error: lettre::transport::smtp::Error| {
        let server = format!("{}:{}", settings.host, settings.port());
        let cause = root_cause(&error);
        match error.status() {
            Some(code) => {
                let fault = match u16::from(code) {
                    // RFC 4954, section 6.
                    530 | 534 | 535 | 538 => Fault::Login,
                    500.. => Fault::Message,
                    _ => Fault::Receiver,
                };
                Failure::new(fault, format!("{server} answered {code} {cause}"))
            }
            None => Failure::unavailable(format!("cannot send mail through {server}: {cause}")),
        }
    };
    let tls = || TlsParameters::new(settings.host.clone()).map_err(explain);
    let mut transport = AsyncSmtpTransport::<Tokio1Executor>::builder_dangerous(&settings.host)
        .port(settings.port())
        .tls(match settings.security() {
            Security::Tls => Tls::Wrapper(tls()?),
            Security::Starttls => Tls::Required(tls()?),
            Security::None => Tls::None,
        })
        // One dead mailbox must not keep an alert from the others, but a test should show it.
        .allow_partial_recipients(message.kind != outbox::TEST);
    if !settings.username.is_empty() {
        transport = transport.credentials((&settings.username, settings.password.expose()).into());
    }
    transport.build::<Tokio1Executor>().send(mail).await.map(drop).map_err(explain)
}

/// The sender and the recipients.
fn addresses(settings: &Email) -> Result<(Mailbox, Vec<Mailbox>)> {
    let parse = |text: &String| {
        let mailbox = text.trim().parse::<Mailbox>().ok();
        mailbox.with_context(|| format!("{text:?} is not an email address"))
    };
    ensure!(
        (1..=MAX_RECIPIENTS).contains(&settings.to.len()),
        "`to` needs from 1 to {MAX_RECIPIENTS} addresses"
    );
    let to = settings.to.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let mut from = if settings.from.is_empty() {
        Mailbox::new(None, parse(&settings.username).unwrap_or_else(|_| to[0].clone()).email)
    } else {
        parse(&settings.from)?
    };
    from.name.get_or_insert_with(|| "barkline".into());
    Ok((from, to))
}

fn compose(settings: &Email, message: &Message) -> Result<lettre::Message> {
    let (from, to) = addresses(settings)?;
    let picture_id = format!("picture.{}@barkline", message.id);
    let html = Html { message, picture_id: &picture_id, dateline: wording::dateline(message) };
    let mut body = MultiPart::alternative_plain_html(wording::plain(message), html.render()?);
    if let Some(jpeg) = &message.picture {
        let picture = Attachment::new_inline_with_name(picture_id, "picture.jpg".into())
            .body(jpeg.clone(), ContentType::parse("image/jpeg")?);
        body = MultiPart::related().multipart(body).singlepart(picture);
    }
    // RFC 3834: keeps holiday responders from answering.
    let automatic = HeaderName::new_from_ascii_str("Auto-Submitted");
    let head = lettre::Message::builder()
        .from(from)
        .subject(&message.title)
        .date(message.at.try_into()?)
        .message_id(Some(format!("<{}@barkline>", message.id)))
        .raw_header(HeaderValue::new(automatic, "auto-generated".into()));
    Ok(to.into_iter().fold(head, |head, mailbox| head.to(mailbox)).multipart(body)?)
}
