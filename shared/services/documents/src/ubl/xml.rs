//! Writes UBL's elements, with their text escaped.

use std::fmt::Display;

use farebox_contract::{Code, Currency, Money};
use farebox_platform::{Error, Fault};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesEnd, BytesStart, BytesText, Event};

const MAX_DECIMALS: u32 = 2;
const NAMESPACE: &str = "urn:oasis:names:specification:ubl:schema:xsd";

pub(super) type Written = Result<(), Error>;

/// Writes UBL's two sorts of element: groups (`cac:`) and values (`cbc:`).
pub(super) struct Xml {
    writer: Writer<Vec<u8>>,
    currency: Currency,
}

impl Xml {
    pub fn document(
        root: &str,
        currency: Currency,
        content: impl FnOnce(&mut Self) -> Written,
    ) -> Result<String, Error> {
        let mut xml = Self { writer: Writer::new_with_indent(Vec::new(), ' ', 2), currency };
        xml.write(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let [own, groups, values] =
            [root, "CommonAggregateComponents", "CommonBasicComponents"].map(|name| format!("{NAMESPACE}:{name}-2"));
        xml.element(root, &[("xmlns", &own), ("xmlns:cac", &groups), ("xmlns:cbc", &values)], content)?;
        Ok(String::from_utf8(xml.writer.into_inner()).map_err(Fault::new)? + "\n")
    }

    pub fn group(&mut self, name: &str, content: impl FnOnce(&mut Self) -> Written) -> Written {
        self.element(&format!("cac:{name}"), &[], content)
    }

    pub fn value(&mut self, name: &str, value: impl Display) -> Written {
        self.value_with(name, &[], value)
    }

    pub fn optional(&mut self, name: &str, value: Option<impl Display>) -> Written {
        value.map_or(Ok(()), |value| self.value(name, value))
    }

    pub fn value_with(&mut self, name: &str, attributes: &[(&str, &str)], value: impl Display) -> Written {
        let text = value.to_string().replace(is_forbidden, "\u{FFFD}");
        self.element(&format!("cbc:{name}"), attributes, |xml| xml.write(Event::Text(BytesText::new(&text))))
    }

    pub fn amount(&mut self, name: &str, amount: i64) -> Written {
        let money = Money::new(amount, self.currency);
        let units = money.units().round_dp(MAX_DECIMALS);
        if units != money.units() {
            return Err(Error::refused(
                Code::NoUblForm,
                format!("EN 16931 allows two decimals, and it would have to state {money}"),
            ));
        }
        self.value_with(name, &[("currencyID", money.currency.code())], units)
    }

    fn element(
        &mut self,
        name: &str,
        attributes: &[(&str, &str)],
        content: impl FnOnce(&mut Self) -> Written,
    ) -> Written {
        self.write(Event::Start(BytesStart::new(name).with_attributes(attributes.iter().copied())))?;
        content(self)?;
        self.write(Event::End(BytesEnd::new(name)))
    }

    fn write(&mut self, event: Event) -> Written {
        self.writer.write_event(event).map_err(|error| Fault::new(error).into())
    }
}

/// XML 1.0 cannot hold these, even escaped.
fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}
