use farebox_billing::{RideCount, ride_count, ride_counts, rides_of};
use farebox_contract::{Invalid, check_id};
use farebox_customers::{Contact, Update};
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

impl Farebox {
    /// Customers who have rides, and then those who have only contact data.
    pub async fn customers(&self, only: Option<&str>) -> Result<BoxStream<'_, Result<CustomerView, Error>>, Error> {
        if let Some(customer) = only {
            return Ok(stream::iter(self.customer(customer).await?).map(Ok).boxed());
        }
        let counts = ride_counts(self.store()).try_filter(|count| future::ready(count.rides > 0));
        let riders = counts
            .try_chunks(CUSTOMERS_IN_A_BATCH)
            .map_err(|failed| failed.1.into())
            .and_then(|counts| self.with_contacts(counts));
        let contacts =
            farebox_customers::all(self.store()).try_chunks(CUSTOMERS_IN_A_BATCH).map_err(|failed| failed.1.into());
        let batches = riders.chain(contacts.and_then(|contacts| self.without_rides(contacts)));
        Ok(batches.map_ok(|views| stream::iter(views).map(Ok)).try_flatten().boxed())
    }

    pub async fn customer(&self, id: &str) -> Result<Option<CustomerView>, Error> {
        check_id("customer", id)?;
        let rides = ride_count(self.store(), id).await?;
        let contact = farebox_customers::find(self.store(), &[id]).await?.pop().flatten();
        Ok((rides > 0 || contact.is_some()).then(|| view(RideCount { customer_id: id.to_owned(), rides }, contact)))
    }

    pub(crate) async fn with_contacts(&self, counts: Vec<RideCount>) -> Result<Vec<CustomerView>, Error> {
        let ids: Vec<_> = counts.iter().map(|count| count.customer_id.as_str()).collect();
        let contacts = farebox_customers::find(self.store(), &ids).await?;
        Ok(counts.into_iter().zip(contacts).map(|(count, contact)| view(count, contact)).collect())
    }

    async fn without_rides(&self, contacts: Vec<Contact>) -> Result<Vec<CustomerView>, Error> {
        let ids: Vec<_> = contacts.iter().map(|contact| contact.customer_id.as_str()).collect();
        let rides = rides_of(self.store(), &ids).await?;
        let views = contacts.into_iter().zip(rides).map(|(contact, rides)| CustomerView { contact, rides });
        Ok(views.filter(|view| view.rides <= 0).collect())
    }

    pub async fn update_contacts(&self, updates: &[Update]) -> Result<(), Error> {
        farebox_customers::update(&self.platform, updates).await
    }

    /// For each update, in order: why [`Farebox::update_contacts`] would refuse it.
    pub async fn contact_refusals(&self, updates: &[Update]) -> Result<Vec<Option<Invalid>>, Error> {
        Ok(farebox_customers::refusals(self.store(), updates).await?)
    }
}

/// Checks contact data as it comes from an operator.
pub fn contact_update(contact: Contact) -> Result<Update, Invalid> {
    if let Some(email) = contact.email.as_deref().filter(|email| !email.trim().is_empty()) {
        farebox_notifications::check_email(email.trim()).map_err(|error| error.within("email"))?;
    }
    Update::new(contact)
}

fn view(RideCount { customer_id, rides }: RideCount, contact: Option<Contact>) -> CustomerView {
    CustomerView { contact: contact.unwrap_or(Contact { customer_id, ..Contact::default() }), rides }
}
