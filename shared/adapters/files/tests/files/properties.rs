use farebox_files::{InputFile, Row};
use fastrand::Rng;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Open, gzip, json, open, rides};
use crate::writing::reject;

const ZONE: &str = "America/Chicago";
const IDS: [&str; 8] = ["007", "a,b", "a;b", "say \"hi\"", "Zoë 表", "=1+1", "a\\b", "two\nlines"];
const DATES: [&str; 7] = ["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%-m/%-d/%y", "%d.%m.%Y", "%-d %b %Y", "%A, %B %-d, %Y"];
const TIMES: [&str; 5] = ["%H:%M:%S", "%-I:%M:%S %p", "%H:%M:%S.000", "%H:%M:%S%:z", "%H:%M:%S %z"];
const HEADERS: [[&str; 6]; 3] = [
    ["rentalId", "customerId", "startedAt", "endedAt", "startDate+startTime", "endDate+endTime"],
    ["Trip Id", "User ID", "starttime", "stoptime", "Checkout Date+Checkout Time", "Return Date+Return Time"],
    ["RIDE_ID", "MEMBER_ID", "STARTED_AT", "ENDED_AT", "START_DATE_LOCAL+START_TIME_LOCAL", "END_DATE+END_TIME"],
];

struct Ride {
    ids: [String; 2],
    times: [Timestamp; 2],
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The first ride is on the 20th, which decides the date order. No clock changes in these months.
fn made_up_rides(rng: &mut Rng) -> Vec<Ride> {
    let first: Timestamp = "2026-04-20T18:00:00Z".parse().unwrap();
    let ride = |index: i64| {
        let start = first + SignedDuration::from_secs(index * rng.i64(0..1_500_000));
        let end = start + SignedDuration::from_secs(rng.i64(0..30_000));
        Ride { ids: [format!("0{index}"), pick(rng, &IDS).to_owned()], times: [start, end] }
    };
    (0..8).map(ride).collect()
}

fn table(rng: &mut Rng, rides: &[Ride]) -> Vec<Vec<String>> {
    let headers = pick(rng, &HEADERS);
    let is_split = rng.bool();
    let format = [pick(rng, &DATES), pick(rng, &TIMES)].join(if is_split { "|" } else { " " });
    let time_headers = if is_split { &headers[4..] } else { &headers[2..4] };
    let header = headers[..2].iter().chain(time_headers).flat_map(|names| names.split('+')).map(String::from);
    let zone = TimeZone::get(ZONE).unwrap();
    let rows = rides.iter().map(|ride| {
        let times = ride.times.map(|time| time.to_zoned_datetime(zone.clone()).strftime(&format).to_string());
        ride.ids.iter().cloned().chain(times.iter().flat_map(|time| time.split('|')).map(String::from)).collect()
    });
    let mut table: Vec<Vec<_>> = [header.collect()].into_iter().chain(rows).collect();
    let turn = rng.usize(..4);
    table.iter_mut().for_each(|row| row.rotate_left(turn));
    table
}

fn saved(rng: &mut Rng, table: &[Vec<String>]) -> Vec<u8> {
    let delimiter = pick(rng, &[",", ";", "\t", "|", ", "]);
    let newline = pick(rng, &["\n", "\r\n", "\r"]);
    let quotes_all = rng.bool();
    let ending = pick(rng, &["", delimiter]);
    let cell = |text: &String| {
        let is_quoted = quotes_all || text.contains(['"', '\n']) || text.contains(&delimiter[..1]);
        if is_quoted { format!("\"{}\"", text.replace('"', "\"\"")) } else { text.clone() }
    };
    let mut text = pick(rng, &["", "Trips, April\n\n", "sep=;\n", "# From: Start, To: End\n"]).to_owned();
    for (index, row) in table.iter().enumerate() {
        text += &row.iter().map(cell).collect::<Vec<_>>().join(delimiter);
        text += if index > 0 || rng.bool() { ending } else { "" };
        text += pick(rng, &["\n", "\n", "\n\n", "\n  \n", &format!("\n{}\n", delimiter.repeat(3))]);
    }
    let text = text.replace('\n', newline);
    let bytes = match rng.u8(..3) {
        0 => text.into_bytes(),
        1 => format!("\u{feff}{text}").into_bytes(),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    };
    if rng.u8(..4) == 0 { gzip(&bytes) } else { bytes }
}

#[test]
fn the_same_rides_in_any_form_give_the_same_rows() {
    let flags = format!("timezone {ZONE}");
    let values = |rows: Vec<Row>| rows.iter().map(json).collect::<Vec<_>>();
    for seed in 0..100 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let made_up = made_up_rides(rng);
        let plain = |Ride { ids: [rental, customer], times: [start, end] }: &Ride| json!({ "rentalId": rental, "customerId": customer, "startedAt": start, "endedAt": end });
        let expected: Vec<_> = made_up.iter().map(plain).collect();
        let table = table(rng, &made_up);
        let file = saved(rng, &table);
        assert_eq!(values(rides(&file, &flags)), expected);
        assert_eq!(values(rides(reject(&file, &flags, 6, "a, b; c"), &flags)), expected[6..]);
    }
}

#[test]
fn no_bytes_cause_a_panic_or_a_row_that_is_not_json() {
    const FILES: [(Open, &str); 7] = [
        (
            InputFile::rides,
            "tripId,userId,start,end,distanceKm\nr,c,1/2/26 8:00 PM,9999-12-31T23:59:59.5-01:00,1.5e3\n",
        ),
        (InputFile::rides, "tripId;userId;start;end;reservedSeconds\n\"r\";c;2 Nov 2026 8:00;1793649900;1.234,0\n"),
        (InputFile::payments, "paymentId;invoice;amount;currency\np;i;(1.234,50 €);EUR\np;i;-.5;KWD\n"),
        (InputFile::rides, "tripId,userId,start (GMT+1),Duration (min),tz\nr,c,2026-11-02 08:00,1:30.5,Asia/Tokyo\n"),
        (
            InputFile::payments,
            "{}\n{\"paymentId\":1,\"invoiceNumber\":\"i\",\"amount\":\"1.50E+00\",\"currency\":\"EUR\"}",
        ),
        (InputFile::contacts, "customerId,street,house no,zip,country\nc,Ring,5.0,4109.0,DE\n"),
        (InputFile::contacts, "customerId,name\nc,\"a\nb\"\n=\"1\",'+1\n"),
    ];
    const PIECES: [&str; 18] = [
        "\"",
        ",",
        ";",
        "\n",
        "\r",
        " ",
        "-",
        "+",
        ".",
        ":",
        "0",
        "99999999999",
        "e",
        "é",
        "€",
        "\0",
        "\\",
        "\u{feff}",
    ];
    for seed in 0..1_500 {
        println!("seed {seed}");
        let rng = &mut Rng::with_seed(seed);
        let (reader, text) = pick(rng, &FILES);
        let mut bytes = text.as_bytes().to_vec();
        let from = if rng.u8(..8) == 0 { 0 } else { text.find('\n').unwrap() };
        for _ in 0..rng.usize(1..5) {
            let start = rng.usize(from..=bytes.len());
            let end = bytes.len().min(start + rng.usize(..3));
            let piece = if rng.u8(..8) == 0 { vec![rng.u8(..)] } else { pick(rng, &PIECES).into() };
            bytes.splice(start..end, piece);
        }
        let Ok(file) = open(reader, &bytes, "timezone Asia/Tokyo; date-order dmy") else { continue };
        for json in file.filter_map(|row| row.unwrap().json.ok()) {
            assert!(serde_json::from_str::<Value>(&json).unwrap().is_object());
        }
    }
}
