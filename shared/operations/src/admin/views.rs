//! Writes the views of invoices again.

use farebox_platform::Error;

use crate::Farebox;

/// Says for how many invoices.
pub async fn rebuild_views(farebox: &Farebox, name: Option<&str>) -> Result<usize, Error> {
    farebox.invoicing.rebuild_views(name).await
}
