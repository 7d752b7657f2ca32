//! Invoices, their commands and their documents.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use farebox_contract::{Code, Invalid, InvoiceCommandCompleted, check_id};
use farebox_documents::Format;
use farebox_invoicing::{Instruction, Request, Summary};
use farebox_operations::commands::{self, CommandOutcome};
use farebox_operations::queries::{self, HistoryOf, LinesOf};
use farebox_operations::{DocumentFile, Farebox, HistoryEntry, InvoiceFilter, InvoiceLine, Listing, Paging};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::{Answer, OfCustomer};
use crate::App;
use crate::input::{JsonBody, Paged, Query};
use crate::problem::Problem;

const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
/// In Base64 it still fits the 6 MB that Lambda gives back.
const MAX_DOCUMENT_BYTES: usize = 4_000_000;

pub fn routes() -> OpenApiRouter {
    (OpenApiRouter::new().routes(routes!(list_invoices)))
        .routes(routes!(get_invoice))
        .routes(routes!(list_invoice_lines))
        .routes(routes!(list_invoice_history))
        .routes(routes!(send_invoice_command))
        .routes(routes!(get_invoice_pdf))
        .routes(routes!(get_invoice_ubl))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Named {
    /// The number of an invoice or a credit note, or a draft's id.
    #[param(min_length = 1, max_length = 128, example = "INV-000001")]
    invoice: String,
}

/// List invoices and credit notes, newest first
///
/// A customer's list starts with the drafts.
#[utoipa::path(get, path = "/v1/invoices", params(OfCustomer, Paging),
    responses((status = 200, body = Listing<Summary>)))]
async fn list_invoices(Extension(farebox): App, Paged(filter, paging): Paged<OfCustomer>) -> Answer<Listing<Summary>> {
    Ok(Json(queries::page(&farebox, &InvoiceFilter::newest_first(filter.customer_id), &paging).await?))
}

/// Get an invoice, a credit note or a draft
#[utoipa::path(get, path = "/v1/invoice", params(Named), responses((status = 200, body = Summary)))]
async fn get_invoice(Extension(farebox): App, Query(named): Query<Named>) -> Answer<Summary> {
    Ok(Json(queries::summary(&farebox, &named.invoice).await?))
}

/// List an invoice's lines
#[utoipa::path(get, path = "/v1/invoice/lines", params(Named, Paging),
    responses((status = 200, body = Listing<InvoiceLine>)))]
async fn list_invoice_lines(
    Extension(farebox): App,
    Paged(named, paging): Paged<Named>,
) -> Answer<Listing<InvoiceLine>> {
    Ok(Json(queries::page(&farebox, &LinesOf(named.invoice), &paging).await?))
}

/// List an invoice's events, oldest first
#[utoipa::path(get, path = "/v1/invoice/history", params(Named, Paging),
    responses((status = 200, body = Listing<HistoryEntry>)))]
async fn list_invoice_history(
    Extension(farebox): App,
    Paged(named, paging): Paged<Named>,
) -> Answer<Listing<HistoryEntry>> {
    Ok(Json(queries::page(&farebox, &HistoryOf(named.invoice), &paging).await?))
}

/// Send an invoice a command
///
/// The same key with the same request gets the first answer, also where that was a refusal.
/// The same key with another request gets 422.
#[utoipa::path(post, path = "/v1/invoice/commands", request_body = Instruction,
    params(Named, ("Idempotency-Key" = String, Header, min_length = 1, max_length = 128)),
    responses((status = 200, body = InvoiceCommandCompleted)))]
async fn send_invoice_command(
    Extension(farebox): App,
    Query(Named { invoice }): Query<Named>,
    headers: HeaderMap,
    JsonBody(command): JsonBody<Instruction>,
) -> Answer<InvoiceCommandCompleted> {
    let key = headers.get(IDEMPOTENCY_KEY).and_then(|key| str::from_utf8(key.as_bytes()).ok());
    let key =
        key.ok_or_else(|| Invalid::field(IDEMPOTENCY_KEY, "this header must give the command an id, such as a UUID"))?;
    check_id(IDEMPOTENCY_KEY, key)?;
    carry_out(&farebox, &Request { command_id: key.to_owned(), invoice, command }).await.map(Json)
}

pub async fn carry_out(farebox: &Farebox, request: &Request) -> Result<InvoiceCommandCompleted, Problem> {
    match commands::execute_once(farebox, request).await? {
        CommandOutcome::Accepted(completed) => Ok(completed),
        CommandOutcome::Refused(refusal) => {
            Err(Problem::with_code(StatusCode::CONFLICT, refusal.code, refusal.message))
        }
        CommandOutcome::IdReused => {
            let reused =
                Invalid::field(IDEMPOTENCY_KEY, "was used for a different request, so this one was not carried out");
            Err(Problem::invalid(StatusCode::UNPROCESSABLE_ENTITY, &reused.with_code(Code::CommandIdReused)))
        }
    }
}

/// Get an invoice or a credit note as PDF
#[utoipa::path(get, path = "/v1/invoice/pdf", params(Named),
    responses((status = 200, content_type = "application/pdf")))]
async fn get_invoice_pdf(Extension(farebox): App, Query(named): Query<Named>) -> Result<Response, Problem> {
    document(&farebox, &named.invoice, Format::Pdf).await
}

/// Get an invoice or a credit note as a UBL e-invoice
#[utoipa::path(get, path = "/v1/invoice/ubl", params(Named),
    responses((status = 200, content_type = "application/xml")))]
async fn get_invoice_ubl(Extension(farebox): App, Query(named): Query<Named>) -> Result<Response, Problem> {
    document(&farebox, &named.invoice, Format::Ubl).await
}

async fn document(farebox: &Farebox, number: &str, format: Format) -> Result<Response, Problem> {
    let file = commands::render(farebox, number, format).await?;
    if file.bytes.len() > MAX_DOCUMENT_BYTES {
        let message = "the document is larger than the API's limit of 4 MB";
        return Err(Problem::with_code(StatusCode::CONFLICT, Code::DocumentTooLarge, message));
    }
    Ok(attachment(file, format))
}

pub fn attachment(DocumentFile { name, bytes }: DocumentFile, format: Format) -> Response {
    let disposition = format!("attachment; filename=\"{name}\"");
    ([(header::CONTENT_TYPE, format.media_type()), (header::CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}
