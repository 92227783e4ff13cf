//! `password` and `token`: the ways into the pages and the API. They work with the server up or down.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::json;

use super::context::Context;
use crate::web::Welcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// The password of the web pages
    #[command(subcommand)]
    Password(Password),
    /// Tokens, with which scripts use the API
    #[command(subcommand)]
    Token(Token),
}

#[derive(clap::Subcommand)]
pub enum Password {
    /// Forget the password, log everyone out, revoke all API tokens, and print a new set-up link
    Reset,
}

#[derive(clap::Subcommand)]
pub enum Token {
    /// Make a token, and print it this once
    Add { name: String },
    /// List the tokens' names
    List,
    /// Revoke a token at once
    Remove { name: String },
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    let store = context.store()?;
    match command {
        Command::Password(Password::Reset) => {
            store.reset_access()?;
            let welcome = Welcome::new(&context.config, &store)?;
            context.print(&welcome, &welcome)
        }
        Command::Token(Token::Add { name }) => {
            let token = store.add_token(&name, Timestamp::now())?;
            context.print(&json!({ "name": name, "token": token }), token.expose())
        }
        Command::Token(Token::List) => {
            store.tokens()?.iter().try_for_each(|token| context.print(token, &token.name))
        }
        Command::Token(Token::Remove { name }) => {
            ensure!(store.remove_token(&name)?, "there is no token named {name:?}");
            context.print(&json!({ "removed": name }), format!("Revoked {name}."))
        }
    }
}
