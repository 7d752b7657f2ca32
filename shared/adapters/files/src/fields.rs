//! The fields of each kind of file, and the headers by which they are known.

use std::borrow::Cow;

use farebox_contract::visible;

/// What a file is read for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Rides,
    /// Rides whose JSON is held to the contract as it is written.
    Events,
    Contacts,
    Payments,
}

impl Subject {
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Rides | Self::Events => RIDES,
            Self::Contacts => CONTACTS,
            Self::Payments => PAYMENTS,
        }
    }
}

pub(crate) struct Field {
    /// As `--column` names it.
    pub name: &'static str,
    /// Its key in a row's JSON. Fields that share a key are one quantity in different units.
    pub key: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    /// Patterns, as `fits` reads them.
    pub headers: &'static [&'static str],
    /// The patterns of two columns that together make the field.
    pub halves: Option<[&'static str; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Tells things apart, so a damaged one is refused.
    Id,
    /// Left out when empty.
    Label,
    /// A label that no charge depends on, so two candidate columns need not stop a file.
    Remark,
    /// Given even when empty.
    Text,
    /// Joins the street.
    AddressPart,
    Start,
    End,
    /// Stands in for the end. Without a unit, only a cell that shows its own is read.
    Duration {
        seconds_per_unit: Option<u32>,
    },
    Zone,
    Distance {
        millimeters_per_unit: u32,
    },
    Seconds,
    Amount,
    Currency,
    Status,
}

pub(crate) const METER: Kind = Kind::Distance { millimeters_per_unit: 1_000 };
const KILOMETER: Kind = Kind::Distance { millimeters_per_unit: 1_000_000 };
const MILE: Kind = Kind::Distance { millimeters_per_unit: 1_609_344 };

const fn optional(name: &'static str, kind: Kind, headers: &'static [&'static str]) -> Field {
    Field { name, key: name, kind, is_required: false, headers, halves: None }
}

const fn required(name: &'static str, kind: Kind, headers: &'static [&'static str]) -> Field {
    Field { is_required: true, ..optional(name, kind, headers) }
}

const fn distance(name: &'static str, unit: Kind, headers: &'static [&'static str]) -> Field {
    Field { key: "distanceMeters", ..optional(name, unit, headers) }
}

const fn duration(name: &'static str, seconds_per_unit: Option<u32>, headers: &'static [&'static str]) -> Field {
    Field { key: "duration", ..optional(name, Kind::Duration { seconds_per_unit }, headers) }
}

const CUSTOMER_ID: Field = required(
    "customerId",
    Kind::Id,
    &["customer|user|rider|member|client|usuario id|uuid|number|no|nr", "id usuario|client|cliente", "kundennummer"],
);

const RIDES: &[Field] = &[
    required("rentalId", Kind::Id, &["rental|ride|trip|journey|hire|viaje id|uuid|number|no|nr", "id viaje"]),
    CUSTOMER_ID,
    Field {
        halves: Some([
            "|trip|ride|rental |local start|checkout|begin date |local|utc",
            "|trip|ride|rental |local start|checkout|begin time |local|utc",
        ]),
        ..required(
            "startedAt",
            Kind::Start,
            &["|trip|ride|rental start|started|checkout|begin |at|datetime|timestamp |local|utc", "inicio |del viaje"],
        )
    },
    Field {
        halves: Some([
            "|trip|ride|rental |local end|stop|return|finish date |local|utc",
            "|trip|ride|rental |local end|stop|return|finish time |local|utc",
        ]),
        ..required(
            "endedAt",
            Kind::End,
            &[
                "|trip|ride|rental end|ended|stop|stopped|returned|finish|finished |at|datetime|timestamp |local|utc",
                "return datetime|timestamp |local|utc",
                "fin |del viaje",
            ],
        )
    },
    duration("durationSeconds", Some(1), &["|total |trip|ride|rental duration |in s|sec|secs|seconds"]),
    duration(
        "durationMinutes",
        Some(60),
        &["|total |trip|ride|rental duration |in min|mins|minutes", "|trip|ride minutes"],
    ),
    duration("durationHours", Some(3600), &["|total |trip|ride|rental duration |in h|hrs|hours"]),
    duration("duration", None, &["|total |trip|ride|rental duration |hhmmss"]),
    optional("timezone", Kind::Zone, &["timezone|tz |name|id|offset", "utc|gmt offset"]),
    optional("startTimezone", Kind::Zone, &["start|started|checkout timezone|tz|utcoffset"]),
    optional("endTimezone", Kind::Zone, &["end|ended|stop|return timezone|tz|utcoffset"]),
    optional("pricingPlanId", Kind::Label, &["pricing plan |id", "plan id"]),
    distance("distanceMeters", METER, &["|trip|ride distance |in m|meters|metres"]),
    distance("distanceKm", KILOMETER, &["|trip|ride distance |in km|kilometers|kilometres"]),
    distance("distanceMiles", MILE, &["|trip|ride distance |in mi|miles"]),
    optional("reservedSeconds", Kind::Seconds, &["reserved|reservation seconds"]),
    optional("bikeId", Kind::Remark, &["bike|vehicle|scooter id|number|no", "bike"]),
    optional("startStationId", Kind::Remark, &["start|from station id", "origen id"]),
    optional("endStationId", Kind::Remark, &["end|to station id", "destino id"]),
];

const CONTACTS: &[Field] = &[
    CUSTOMER_ID,
    Field {
        halves: Some(["firstname|givenname", "lastname|familyname|surname"]),
        ..optional("name", Kind::Text, &["|full|customer name"])
    },
    optional("email", Kind::Text, &["email |address"]),
    optional("phone", Kind::Text, &["phone|telephone|mobile|mobilephone |number"]),
    optional("language", Kind::Text, &["language|lang|locale"]),
    optional("street", Kind::Text, &["street |address |line1|1", "address |line1|1"]),
    optional("houseNumber", Kind::AddressPart, &["house|building|street number|no|nr", "haus nummer|nr"]),
    optional("addressLine2", Kind::AddressPart, &["address|street|streetaddress |line 2"]),
    optional("postcode", Kind::Text, &["post|postal|zip code", "zip"]),
    optional("city", Kind::Text, &["city|town"]),
    optional("country", Kind::Text, &["country |code"]),
];

const PAYMENTS: &[Field] = &[
    required("paymentId", Kind::Id, &["payment|transaction id|number|no"]),
    required("invoiceNumber", Kind::Id, &["invoice |id|number|no|nr"]),
    required("amount", Kind::Amount, &["|payment|paid amount", "amount paid"]),
    required("currency", Kind::Currency, &["currency |code"]),
    optional("status", Kind::Status, &["|payment|transaction status|state|result|outcome"]),
];

impl Field {
    /// A value without its invisible characters. An id keeps them until the ledger has seen that nothing is stored
    /// under them.
    pub fn read<'a>(&self, value: &'a str) -> Cow<'a, str> {
        if self.kind == Kind::Id { value.into() } else { visible(value) }
    }

    /// Only the header of a time may name a zone as well.
    pub fn is_time(&self) -> bool {
        matches!(self.kind, Kind::Start | Kind::End)
    }

    /// Whether a plain header names this field or half of it.
    pub fn is_known_as(&self, header: &str) -> bool {
        self.headers.iter().chain(self.halves.iter().flatten()).any(|pattern| fits(pattern, header))
    }
}

/// A header without its case, spaces and punctuation.
pub(crate) fn plain(header: &str) -> String {
    header.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A pattern is a row of words, each a choice such as `ride|trip`. An empty choice makes the word optional.
pub(crate) fn fits(pattern: &str, header: &str) -> bool {
    if pattern.is_empty() {
        return header.is_empty();
    }
    let (choices, rest) = pattern.split_once(' ').unwrap_or((pattern, ""));
    choices.split('|').any(|word| header.strip_prefix(word).is_some_and(|tail| fits(rest, tail)))
}
