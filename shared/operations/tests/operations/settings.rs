use farebox_billing::{BillingSection, Settings};
use farebox_platform::Error;
use farebox_platform::settings::{self, Applied, Source};
use farebox_testkit::{World, source, utc};

const PLANS: &str = r#"{"data": {"plans": [{"plan_id": "day", "currency": "EUR", "price": 0, "is_taxable": false}]}}"#;
const TARIFF: &str = "[[tariff]]\nfile = \"plans.json\"\n";

fn read(toml: &str) -> Result<Settings, String> {
    let files = [("plans.json", PLANS), ("broken.json", &PLANS.replace("EUR", "Euro"))];
    source(toml, &files).settings().map_err(|error| error.to_string())
}

#[test]
fn every_key_is_optional() {
    let settings = read("").unwrap();
    assert_eq!((settings.timezone.clone(), settings.max_ride_days), (None, 31));
    assert_eq!(settings.tariffs.tariffs()[0].default_plan(), Some("standard"));
}

#[test]
fn an_error_names_the_key_and_what_would_be_right() {
    let tariff = |keys: &str| format!("{TARIFF}{keys}");
    let cases = [
        ("time_zone = 'UTC'".into(), "unknown key `time_zone`, expected one of `max_ride_days`"),
        ("timezone = 'Berlin'".into(), "timezone: \"Berlin\" is not a time zone; use an IANA name such as"),
        ("\ntimezone = Europe/Berlin".into(), "(line 2: timezone = Europe/Berlin)"),
        ("timezone = “UTC”".into(), "use straight quotes"),
        ("max_ride_days = '3'".into(), "max_ride_days: must be a whole number"),
        ("max_ride_days = 0".into(), "max_ride_days: must be from 1 to 3660"),
        (PLANS.into(), "this is JSON; settings are TOML"),
        ("[tariff]\nfile = 'plans.json'".into(), "tariff: each tariff starts with the line [[tariff]]"),
        ("[[tariff]]".into(), "tariff[0]: missing key `file`"),
        ("[[tariff]]\nfile = \"C:\\Users\\plans.json\"".into(), "write a path with /"),
        ("[[tariff]]\nfile = 'broken.json'".into(), "tariff[0].file: broken.json: data.plans[0].currency: \"EURO\""),
        (tariff("timezone = 'UTC'"), "tariff[0].timezone: belongs at the top of the file"),
        (tariff("clock = 'hour'"), "tariff[0].clock: unknown value `hour`, expected `exact` or `minute`"),
        (tariff("flat = 'day'"), "tariff[0].flat: must be a list"),
        (tariff("default_plan = 80"), "tariff[0].default_plan: must be text in quotes"),
        (tariff("passes = ['year']"), "tariff[0].passes: the tariff has no plan \"year\"; it has \"day\""),
        (tariff("from = '01.11.2026'"), "tariff[0].from: 01.11.2026 is not a time such as"),
        (tariff("from = 2026-11-01"), "tariff[0].from: 2026-11-01 has no offset"),
        (tariff(TARIFF), "tariff.from: only the first tariff may leave it out"),
    ];
    for (toml, words) in cases {
        let error = read(&toml).unwrap_err();
        assert!(error.contains(words), "{toml:?} gave: {error}");
    }
}

#[test]
fn a_start_may_be_a_toml_date_or_text_and_local_or_not() {
    let spellings = [
        "2026-11-01",
        "2026-11-01T00:00:00",
        "2026-11-01 00:00:00",
        "2026-11-01T00:00:00+01:00",
        "2026-10-31T23:00:00Z",
    ];
    for from in spellings.into_iter().flat_map(|from| [from.to_owned(), format!("{from:?}")]) {
        let settings = read(&format!("timezone = 'Europe/Berlin'\n{TARIFF}from = {from}")).unwrap();
        assert_eq!(settings.tariffs.tariffs()[0].starts(), Some(utc("2026-10-31T23:00:00Z")), "{from}");
    }
}

#[test]
fn settings_and_their_files_must_fit_one_record() {
    let padding = " ".repeat(Source::MAX_BYTES / 2);
    let error =
        Source::read::<BillingSection>(&format!("{TARIFF}{padding}"), |_| Ok(format!("{PLANS}{padding}"))).unwrap_err();
    assert!(error.problem.ends_with("the limit is 350 KB"), "{error}");
}

#[test]
fn comments_spacing_and_line_ends_say_nothing() {
    let same = |toml: &str, plans: &str| {
        source(toml, &[("plans.json", plans)]).says_the_same_as(&source(TARIFF, &[("plans.json", PLANS)]))
    };
    assert!(same("# Ours\r\n[[tariff]]\r\nfile='plans.json'", &PLANS.replace(", ", ",\r\n  ")));
    assert!(!same(TARIFF, &PLANS.replace("EUR", "USD")));
    assert!(!same(&format!("{TARIFF}clock = 'minute'"), PLANS));
}

#[tokio::test]
async fn every_version_is_kept_and_of_two_rivals_one_is_stored() {
    let world = World::default();
    world.configure("max_ride_days = 1", &[]).await;
    world.configure("max_ride_days = 2", &[]).await;
    let rival = Applied { version: 2, at: utc("2026-12-05T12:00:00Z"), source: source("max_ride_days = 9", &[]) };
    assert!(matches!(settings::apply(&*world.sqlite, &rival).await, Err(Error::Refused(_))));
    for (version, days) in [(Some(1), Some(1)), (Some(2), Some(2)), (None, Some(2)), (Some(3), None)] {
        let stored = settings::applied(&*world.sqlite, version).await.unwrap();
        assert_eq!(stored.map(|stored| stored.settings::<BillingSection>().unwrap().max_ride_days), days);
    }
}
