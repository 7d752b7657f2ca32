//! Seller and buyer in UBL, and the details that EN 16931 needs of them.

use farebox_contract::country_code;
use farebox_invoicing::{Document, Parties, Party};
use farebox_platform::Error;

use super::xml::{Written, Xml};
use crate::missing::refuse_missing;

/// Asks for no more than EN 16931 does.
pub(super) fn check(document: &Document) -> Result<(), Error> {
    let required = |party: &Party| -> Vec<_> {
        party.missing().into_iter().filter(|key| ["name", "country"].contains(key)).collect()
    };
    let Parties { seller, buyer } = &document.parties;
    let is_taxed = document.items.iter().any(|item| !item.tax.percent.is_zero());
    let mut seller_lacks = required(seller);
    match (&seller.vat_id, &seller.company_id) {
        (None, _) if is_taxed => seller_lacks.push("vat_id"),
        (None, None) => seller_lacks.push("vat_id or company_id"),
        (Some(id), None) if as_vat_id(id).is_none() => {
            seller_lacks.push("company_id, as its vat_id starts with no country code")
        }
        _ => {}
    }
    refuse_missing("UBL", document, &seller_lacks, &required(buyer))
}

pub(super) fn write(xml: &mut Xml, document: &Document) -> Written {
    xml.group("AccountingSupplierParty", |xml| party(xml, &document.parties.seller, None))?;
    xml.group("AccountingCustomerParty", |xml| party(xml, &document.parties.buyer, Some(&document.customer_id)))
}

fn party(xml: &mut Xml, party: &Party, id: Option<&str>) -> Written {
    xml.group("Party", |xml| {
        if let Some(id) = id {
            xml.group("PartyIdentification", |xml| xml.value("ID", id))?;
        }
        xml.group("PostalAddress", |xml| {
            xml.optional("StreetName", party.address.street.as_ref())?;
            xml.optional("CityName", party.address.city.as_ref())?;
            xml.optional("PostalZone", party.address.postcode.as_ref())?;
            xml.group("Country", |xml| {
                xml.optional("IdentificationCode", party.address.country.as_deref().map(in_code_list))
            })
        })?;
        if let Some(id) = &party.vat_id {
            // Any other tax number, such as one from the United States, is a "tax registration identifier".
            let (id, scheme) = as_vat_id(id).map_or((id.clone(), "TAX"), |id| (id, "VAT"));
            xml.group("PartyTaxScheme", |xml| {
                xml.value("CompanyID", id)?;
                xml.group("TaxScheme", |xml| xml.value("ID", scheme))
            })?;
        }
        xml.group("PartyLegalEntity", |xml| {
            xml.optional("RegistrationName", party.name.as_ref())?;
            xml.optional("CompanyID", party.company_id.as_ref())
        })?;
        if let Some(email) = &party.email {
            xml.group("Contact", |xml| xml.value("ElectronicMail", email))?;
        }
        Ok(())
    })
}

/// EN 16931 has a code of its own for Kosovo.
fn in_code_list(country: &str) -> &str {
    if country == "XK" { "1A" } else { country }
}

/// A VAT id starts with a country code, which is EL for Greece, XI for Northern Ireland and 1A for Kosovo.
fn as_vat_id(written: &str) -> Option<String> {
    let id = written.replace(' ', "").to_uppercase();
    let prefix = id.get(..2)?;
    let is_in_code_list = country_code(prefix).is_ok_and(|code| in_code_list(&code) == prefix);
    if ["EL", "XI", "1A"].contains(&prefix) || is_in_code_list { Some(id) } else { None }
}
