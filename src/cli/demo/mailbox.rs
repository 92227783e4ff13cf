//! An SMTP server that takes any message and hands it to the demo.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::mpsc;

use anyhow::Result;

pub struct Mailbox {
    pub port: u16,
    pub messages: mpsc::Receiver<Email>,
}

pub struct Email(pub String);

impl Email {
    pub fn subject(&self) -> &str {
        self.0.lines().find_map(|line| line.strip_prefix("Subject: ")).unwrap_or_default()
    }

    pub fn has_picture(&self) -> bool {
        self.0.contains("Content-Type: image/jpeg")
    }
}

impl Mailbox {
    pub fn open() -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let (port, (inbox, messages)) = (listener.local_addr()?.port(), mpsc::channel());
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if let Err(error) = converse(&client, &inbox) {
                    tracing::warn!("the demo's mail server lost a client: {error}");
                }
            }
        });
        Ok(Self { port, messages })
    }
}

fn converse(mut client: &TcpStream, inbox: &mpsc::Sender<Email>) -> Result<()> {
    let mut lines = BufReader::new(client).lines();
    client.write_all(b"220 demo\r\n")?;
    while let Some(command) = lines.next().transpose()? {
        match command.to_uppercase().as_str() {
            "QUIT" => return Ok(client.write_all(b"221 bye\r\n")?),
            "DATA" => {
                client.write_all(b"354 go on\r\n")?;
                let body = lines.by_ref().map_while(Result::ok).take_while(|line| line != ".");
                inbox.send(Email(body.map(|line| line + "\r\n").collect()))?;
            }
            _ => {}
        }
        client.write_all(b"250 ok\r\n")?;
    }
    Ok(())
}
