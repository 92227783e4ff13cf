//! Keeps the store, the [`Book`] and the friend's copy of each summary in step.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use crate::friends::Home;
use crate::friends::book::Book;
use crate::friends::link::bounded;
use crate::friends::wire::{CallNumber, Message};
use crate::store::Store;
use crate::store::friends::calls::{CallRecord, Ending, Report};
use crate::store::friends::{Contact, FriendId};

pub struct Ledger {
    home: Arc<Home>,
    /// Calls whose mood afterwards is yet to be noted: when, with whom, and which record.
    unfinished: VecDeque<(Instant, FriendId, i64)>,
}

impl Ledger {
    /// Closes the call that a crash left open, if there is one.
    pub async fn load(home: Arc<Home>) -> Result<Self> {
        let recover = |store: &Store| {
            for call in store.calls(1)?.iter().filter(|call| call.record.ended.is_none()) {
                store.change_call(call.id, |call| {
                    call.ended = Some((call.started, Ending::Crashed))
                })?;
            }
            Ok(())
        };
        home.parts.store.run(recover).await?;
        let ledger = Self { home, unfinished: VecDeque::new() };
        ledger.reload().await?;
        Ok(ledger)
    }

    pub async fn reload(&self) -> Result<()> {
        let apart = self.home.parts.config.calls.apart;
        let load = move |store: &Store| Book::load(store, apart, Timestamp::now());
        let book = self.home.parts.store.run(load).await?;
        self.home.link.set_friends(book.friends.iter().map(|known| &known.friend));
        *self.home.book.lock() = Arc::new(book);
        Ok(())
    }

    /// Returns the record's id.
    pub async fn open(&self, friend: FriendId, record: CallRecord) -> Option<i64> {
        self.write(move |store| store.add_call(friend, &record)).await
    }

    pub async fn close(&mut self, friend: FriendId, id: i64, ending: Ending, report: Report) {
        let ended = Some((Timestamp::now(), ending));
        self.amend_ours(friend, id, move |call| (call.ended, call.ours) = (ended, report)).await;
        let due = Instant::now() + self.home.parts.config.calls.mood_after;
        self.unfinished.push_back((due, friend, id));
    }

    pub async fn finish_due(&mut self, now: Instant) {
        while let Some(&(_, friend, id)) = self.unfinished.front().filter(|call| call.0 <= now) {
            self.unfinished.pop_front();
            let mood = self.home.situation().mood;
            self.amend_ours(friend, id, move |call| call.ours.after = Some(mood)).await;
        }
    }

    /// The link may have been down when the summary was first sent.
    pub fn share_latest(&self, friend: FriendId) {
        if let Some(call) = self.home.book().get(friend).and_then(|known| known.calls.first()) {
            self.share(friend, &call.record);
        }
    }

    /// A friend can report only on its own calls with this home.
    pub async fn note_report(&self, friend: FriendId, number: CallNumber, report: Report) {
        let book = self.home.book();
        let mut calls = book.get(friend).into_iter().flat_map(|known| &known.calls);
        let call = calls.find(|call| call.record.number == number);
        if let Some(id) = call.filter(|call| call.record.theirs != Some(report)).map(|call| call.id)
        {
            self.write(move |store| store.change_call(id, |call| call.theirs = Some(report))).await;
        }
    }

    pub async fn note_addresses(&self, friend: FriendId, addresses: Vec<String>) {
        let (book, new) = (self.home.book(), bounded(addresses));
        if let Some(Contact::Home { key, addresses }) = book.get(friend).map(|k| &k.friend.contact)
            && *addresses != new
            && !new.is_empty()
        {
            let contact = Contact::Home { key: key.clone(), addresses: new };
            self.write(move |store| store.set_contact(friend, &contact)).await;
        }
    }

    async fn amend_ours(
        &self,
        friend: FriendId,
        id: i64,
        change: impl FnOnce(&mut CallRecord) + Send + 'static,
    ) {
        if let Some(record) = self.write(move |store| store.change_call(id, change)).await {
            self.share(friend, &record);
        }
    }

    fn share(&self, friend: FriendId, record: &CallRecord) {
        // After a crash there is no knowing how the call went.
        if record.ending().is_some_and(|ending| ending != Ending::Crashed) {
            self.home
                .link
                .send(friend, Message::Summary { call: record.number, report: record.ours });
        }
    }

    /// A failure is logged, since calls must still be able to end.
    async fn write<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Store) -> Result<T> + Send + 'static,
    ) -> Option<T> {
        let written = async {
            let value = self.home.parts.store.run(change).await?;
            self.reload().await.map(|()| value)
        };
        written.await.inspect_err(|error| tracing::error!("cannot record a call: {error:#}")).ok()
    }
}
