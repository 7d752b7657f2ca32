use farebox_billing::{RideCount, ride_count, ride_counts, rides_of};
use farebox_contract::check_id;
use farebox_customers::Contact;
use farebox_platform::Error;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt, future};
use serde::Serialize;

use crate::Farebox;

const CUSTOMERS_IN_A_BATCH: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct CustomerView {
    #[serde(flatten)]
    pub contact: Contact,
    pub rides: i64,
}

/// Customers who have rides, and then those who have only contact data.
pub async fn customers<'a>(
    farebox: &'a Farebox,
    only: Option<&str>,
) -> Result<BoxStream<'a, Result<CustomerView, Error>>, Error> {
    if let Some(id) = only {
        return Ok(stream::iter(customer(farebox, id).await?).map(Ok).boxed());
    }
    let counts = ride_counts(farebox.store()).try_filter(|count| future::ready(count.rides > 0));
    let riders = counts
        .try_chunks(CUSTOMERS_IN_A_BATCH)
        .map_err(|failed| failed.1.into())
        .and_then(|counts| with_contacts(farebox, counts));
    let contacts =
        farebox_customers::all(farebox.store()).try_chunks(CUSTOMERS_IN_A_BATCH).map_err(|failed| failed.1.into());
    let batches = riders.chain(contacts.and_then(|contacts| without_rides(farebox, contacts)));
    Ok(batches.map_ok(|views| stream::iter(views).map(Ok)).try_flatten().boxed())
}

pub async fn customer(farebox: &Farebox, id: &str) -> Result<Option<CustomerView>, Error> {
    check_id("customer", id)?;
    let rides = ride_count(farebox.store(), id).await?;
    let contact = farebox_customers::find(farebox.store(), &[id]).await?.pop().flatten();
    Ok((rides > 0 || contact.is_some()).then(|| view(RideCount { customer_id: id.to_owned(), rides }, contact)))
}

pub(crate) async fn with_contacts(farebox: &Farebox, counts: Vec<RideCount>) -> Result<Vec<CustomerView>, Error> {
    let ids: Vec<_> = counts.iter().map(|count| count.customer_id.as_str()).collect();
    let contacts = farebox_customers::find(farebox.store(), &ids).await?;
    Ok(counts.into_iter().zip(contacts).map(|(count, contact)| view(count, contact)).collect())
}

async fn without_rides(farebox: &Farebox, contacts: Vec<Contact>) -> Result<Vec<CustomerView>, Error> {
    let ids: Vec<_> = contacts.iter().map(|contact| contact.customer_id.as_str()).collect();
    let rides = rides_of(farebox.store(), &ids).await?;
    let views = contacts.into_iter().zip(rides).map(|(contact, rides)| CustomerView { contact, rides });
    Ok(views.filter(|view| view.rides <= 0).collect())
}

fn view(RideCount { customer_id, rides }: RideCount, contact: Option<Contact>) -> CustomerView {
    CustomerView { contact: contact.unwrap_or(Contact { customer_id, ..Contact::default() }), rides }
}
