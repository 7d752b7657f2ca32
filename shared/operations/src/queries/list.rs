//! A list is a filter that can read one page. The API and the console ask for a page, and the command line for all.

use async_trait::async_trait;
use farebox_platform::Error;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::paging::{Cursors, Listing, Paging};
use crate::Farebox;

/// Large enough that reading a whole list takes few calls, and small enough to keep its memory flat.
const ITEMS_IN_A_STREAMED_PAGE: usize = 2000;

#[async_trait]
pub trait List: Send + Sync + 'static {
    type Item: Send + 'static;
    /// Where a page ends. It comes back in a cursor, so it is a user's input.
    type Position: Serialize + DeserializeOwned + Send + 'static;

    /// Tells this list's cursors from those of any other.
    fn name(&self) -> Vec<&str>;

    async fn read(
        &self,
        farebox: &Farebox,
        after: Option<Self::Position>,
        limit: usize,
    ) -> Result<Page<Self::Item, Self::Position>, Error>;
}

/// A page may be short, or even empty, and still have a next one.
pub struct Page<Item, Position> {
    pub items: Vec<Item>,
    pub next: Option<Position>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// For reading a whole list. One customer's items then come in a single page, whatever the limit.
    #[default]
    OldestFirst,
    NewestFirst,
}

impl<Item, Position> Page<Item, Position> {
    pub(super) fn last(items: Vec<Item>) -> Self {
        Self { items, next: None }
    }

    /// Takes what follows the page before. One item beyond the limit shows that there is a next page.
    pub(super) fn first_of(mut items: Vec<Item>, limit: usize, position: impl Fn(&Item) -> Position) -> Self {
        if items.len() <= limit {
            return Self::last(items);
        }
        items.truncate(limit);
        let next = items.last().map(position);
        Self { items, next }
    }

    pub(super) fn map<Other>(self, convert: impl FnMut(Item) -> Other) -> Page<Other, Position> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }

    pub(super) fn map_position<Other>(self, convert: impl FnOnce(Position) -> Other) -> Page<Item, Other> {
        Page { items: self.items, next: self.next.map(convert) }
    }
}

/// The page after a cursor.
pub async fn page<L: List>(farebox: &Farebox, list: &L, paging: &Paging) -> Result<Listing<L::Item>, Error> {
    let limit = paging.checked_limit()?;
    let cursors = Cursors::of(&list.name());
    let after = paging.cursor.as_deref().map(|cursor| cursors.decode(cursor)).transpose()?;
    let Page { items, next } = list.read(farebox, after, limit).await?;
    Ok(Listing { items, next_cursor: next.map(|position| cursors.encode(&position)) })
}

/// Every item, in flat memory. The first page is read at once, so a wrong filter fails before anything is printed.
pub async fn all<L: List>(farebox: &Farebox, list: L) -> Result<BoxStream<'_, Result<L::Item, Error>>, Error> {
    let first = list.read(farebox, None, ITEMS_IN_A_STREAMED_PAGE).await?;
    let later = stream::try_unfold((list, first.next), move |(list, next)| async move {
        let Some(after) = next else { return Ok::<_, Error>(None) };
        let page = list.read(farebox, Some(after), ITEMS_IN_A_STREAMED_PAGE).await?;
        Ok(Some((stream::iter(page.items).map(Ok), (list, page.next))))
    });
    Ok(stream::iter(first.items).map(Ok).chain(later.try_flatten()).boxed())
}
