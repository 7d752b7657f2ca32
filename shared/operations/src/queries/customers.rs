//! The list of customers, and one customer.

use async_trait::async_trait;
use farebox_billing::{RIDES, RideCount, ride_count, rides_of};
use farebox_contract::{Code, Totals, check_id};
use farebox_customers::Contact;
use farebox_platform::Error;
use serde::{Deserialize, Serialize};

use super::list::{List, Page};
use super::paging::foreign_cursor;
use super::scan::{self, ScanPosition};
use crate::Farebox;

#[derive(Clone, Debug, Default)]
pub enum CustomerFilter {
    /// Those who have rides, and then those who have only contact data.
    #[default]
    All,
    /// Those who have booked rides, in the order of their ids.
    Riders {
        prefix: Option<String>,
    },
    One(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct CustomerView {
    #[serde(flatten)]
    pub contact: Contact,
    pub rides: i64,
}

#[derive(Serialize, Deserialize)]
pub enum Position {
    RideCounts(ScanPosition),
    /// `None` is their start.
    Contacts(Option<ScanPosition>),
    #[serde(untagged)]
    Id(String),
}

type Customers = Page<CustomerView, Position>;

#[async_trait]
impl List for CustomerFilter {
    type Item = CustomerView;
    type Position = Position;

    fn name(&self) -> Vec<&str> {
        match self {
            Self::All => vec!["all customers"],
            Self::Riders { prefix } => vec!["customers", prefix.as_deref().unwrap_or_default()],
            Self::One(id) => vec!["customer", id],
        }
    }

    async fn read(&self, farebox: &Farebox, after: Option<Position>, limit: usize) -> Result<Customers, Error> {
        match (self, after) {
            (Self::All, None) => with_rides(farebox, None, limit).await,
            (Self::All, Some(Position::RideCounts(after))) => with_rides(farebox, Some(after), limit).await,
            (Self::All, Some(Position::Contacts(after))) => without_rides(farebox, after, limit).await,
            (Self::Riders { prefix }, None) => riders(farebox, prefix.as_deref(), None, limit).await,
            (Self::Riders { prefix }, Some(Position::Id(id))) => {
                riders(farebox, prefix.as_deref(), Some(&id), limit).await
            }
            (Self::One(id), None) => Ok(Page::last(Vec::from_iter(customer(farebox, id).await?))),
            _ => Err(foreign_cursor().into()),
        }
    }
}

/// Someone who has rides or contact data.
pub async fn customer(farebox: &Farebox, id: &str) -> Result<Option<CustomerView>, Error> {
    check_id("customer", id)?;
    let rides = ride_count(farebox.store(), id).await?;
    let contact = farebox_customers::find(farebox.store(), &[id]).await?.pop().flatten();
    if rides <= 0 && contact.is_none() {
        return Ok(None);
    }
    Ok(Some(view(RideCount { customer_id: id.to_owned(), rides }, contact)))
}

/// Like [`customer`], and also finds someone who has only invoices.
pub async fn known_customer(farebox: &Farebox, id: &str) -> Result<CustomerView, Error> {
    check_id("customerId", id)?;
    if let Some(customer) = customer(farebox, id).await? {
        return Ok(customer);
    }
    if farebox.invoicing.invoices_of(id).await?.is_empty() {
        let message = format!("customer {id:?} has no rides, invoices or contact data");
        return Err(Error::not_found(Code::UnknownCustomer, message));
    }
    Ok(view(RideCount { customer_id: id.to_owned(), rides: 0 }, None))
}

/// Whether invoicing would issue a draft to this customer.
pub async fn knows_customer(farebox: &Farebox, customer: &str) -> Result<bool, Error> {
    check_id("customerId", customer)?;
    farebox.invoicing.knows_customer(customer).await
}

/// What a customer has left to pay on issued invoices.
pub async fn balance(farebox: &Farebox, customer: &str) -> Result<Totals, Error> {
    farebox.invoicing.balance(customer).await
}

async fn riders(
    farebox: &Farebox,
    prefix: Option<&str>,
    after: Option<&str>,
    limit: usize,
) -> Result<Customers, Error> {
    if let Some(prefix) = prefix {
        check_id("prefix", prefix)?;
    }
    let prefix = prefix.unwrap_or_default();
    if after.is_some_and(|after| !after.starts_with(prefix) || check_id("", after).is_err()) {
        return Err(foreign_cursor().into());
    }
    let (ids, next) = farebox.invoicing.directory(prefix, after, limit).await?;
    let rides = rides_of(farebox.store(), &Vec::from_iter(ids.iter().map(String::as_str))).await?;
    let counts = ids.into_iter().zip(rides).map(|(customer_id, rides)| RideCount { customer_id, rides });
    Ok(Page { items: views_of_riders(farebox, counts.collect()).await?, next: next.map(Position::Id) })
}

async fn with_rides(farebox: &Farebox, after: Option<ScanPosition>, limit: usize) -> Result<Customers, Error> {
    let counts = scan::records(farebox.store(), RIDES, after, limit).await?.map(|record| RideCount {
        customer_id: RIDES.id(&record.key).unwrap_or_default().to_owned(),
        rides: record.count,
    });
    let next = counts.next.map_or(Position::Contacts(None), Position::RideCounts);
    Ok(Page { items: views_of_riders(farebox, counts.items).await?, next: Some(next) })
}

async fn without_rides(farebox: &Farebox, after: Option<ScanPosition>, limit: usize) -> Result<Customers, Error> {
    let after = scan::key_in(farebox_customers::TABLE, after)?;
    let (contacts, next) = farebox_customers::page(farebox.store(), after.as_ref(), limit).await?;
    let ids: Vec<_> = contacts.iter().map(|contact| contact.customer_id.as_str()).collect();
    let rides = rides_of(farebox.store(), &ids).await?;
    let views = contacts.into_iter().zip(rides).map(|(contact, rides)| CustomerView { contact, rides });
    let items = views.filter(|view| view.rides <= 0).collect();
    Ok(Page { items, next: next.map(|key| Position::Contacts(Some(key.into()))) })
}

/// Leaves out those whose rides have all gone to other customers.
async fn views_of_riders(farebox: &Farebox, mut counts: Vec<RideCount>) -> Result<Vec<CustomerView>, Error> {
    counts.retain(|count| count.rides > 0);
    let ids: Vec<_> = counts.iter().map(|count| count.customer_id.as_str()).collect();
    let contacts = farebox_customers::find(farebox.store(), &ids).await?;
    Ok(counts.into_iter().zip(contacts).map(|(count, contact)| view(count, contact)).collect())
}

fn view(RideCount { customer_id, rides }: RideCount, contact: Option<Contact>) -> CustomerView {
    CustomerView { contact: contact.unwrap_or(Contact { customer_id, ..Contact::default() }), rides }
}
