//! Two releases share a store. The newer has added fields at every depth, and a variant.

use std::collections::BTreeMap;

use farebox_contract::Code;
use farebox_platform::Fault;
use farebox_platform::store::{Action, Key, Kind, Record, Store, Stored, guarded, tolerating_newer};
use farebox_testkit::World;
use serde::{Deserialize, Serialize};

mod old {
    use super::*;

    pub const TRIPS: Kind<Trip> = Kind::new("billing", "trip");

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub struct Trip {
        pub stops: BTreeMap<(u8, i8), Option<Stop>>,
        pub ends: Vec<End>,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub struct Stop {
        pub name: String,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub enum End {
        Lost,
        Docked(Stop),
        Parked { fee: i128 },
    }

    pub fn trip() -> Trip {
        let stop = || Stop { name: "Park".into() };
        let stops = [((1, -1), Some(stop())), ((2, 0), None)].into();
        Trip { stops, ends: vec![End::Docked(stop()), End::Parked { fee: -5 }, End::Lost] }
    }
}

mod new {
    use super::*;

    pub const TRIPS: Kind<Trip> = Kind::new("billing", "trip");

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub struct Trip {
        pub stops: BTreeMap<(u8, i8), Option<Stop>>,
        pub ends: Vec<End>,
        #[serde(default)]
        pub notes: Vec<String>,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub struct Stop {
        pub name: String,
        #[serde(default)]
        pub docks: u32,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize, Stored)]
    pub enum End {
        Lost,
        Docked(Stop),
        Parked {
            fee: i128,
            #[serde(default)]
            zone: Option<String>,
        },
        Towed,
    }

    pub fn trip() -> Trip {
        let stop = || Stop { name: "Park".into(), docks: 0 };
        let stops = [((1, -1), Some(stop())), ((2, 0), None)].into();
        let ends = vec![End::Docked(stop()), End::Parked { fee: -5, zone: None }, End::Lost];
        Trip { stops, ends, notes: Vec::new() }
    }
}

fn key() -> Key {
    old::TRIPS.key("1", "")
}

fn record<T: Stored>(kind: Kind<T>, value: &T) -> Record {
    let Action::Put(record, _) = kind.insert(key(), value) else { panic!("an insert is a put") };
    record
}

#[track_caller]
fn assert_says_to_upgrade(fault: Fault) {
    assert_eq!(fault.code, Some(Code::NewerRecord), "{fault}");
    assert!(fault.to_string().contains("from a newer farebox: upgrade"), "{fault}");
}

#[test]
fn the_newer_release_reads_an_old_record_and_finds_it_equal_to_a_fresh_one() {
    let stored = record(old::TRIPS, &old::trip());
    assert_ne!(stored.body, record(new::TRIPS, &new::trip()).body);
    assert_eq!(new::TRIPS.decode(&stored), Ok(new::trip()));
    assert_eq!(new::TRIPS.holds(&stored, &new::trip()), Ok(true));
    assert_eq!(new::TRIPS.holds(&stored, &new::Trip { ends: Vec::new(), ..new::trip() }), Ok(false));
}

#[test]
fn work_that_may_write_cannot_read_a_newer_record() {
    let stored = record(new::TRIPS, &new::trip());
    assert_says_to_upgrade(old::TRIPS.decode(&stored).unwrap_err());
    assert_says_to_upgrade(old::TRIPS.holds(&stored, &old::trip()).unwrap_err());
}

#[tokio::test]
async fn a_request_reads_a_newer_record_and_then_commits_nothing() {
    let world = World::default();
    let store = &*guarded(world.sqlite.clone());
    let newer = new::Trip { notes: vec!["keep me".into()], ..new::trip() };
    store.commit(&[new::TRIPS.insert(key(), &newer)]).await.unwrap();
    let copy = |id| [old::TRIPS.insert(old::TRIPS.key(id, ""), &old::trip())];

    tolerating_newer(async {
        store.commit(&copy("before")).await.unwrap();
        let read = old::TRIPS.get(store, key()).await.unwrap().unwrap();
        assert_eq!(read.value, old::trip());
        let write_back = [old::TRIPS.replace(key(), &read.value, read.version)];
        assert_says_to_upgrade(store.commit(&write_back).await.unwrap_err().into());
        assert_says_to_upgrade(store.commit(&copy("derived")).await.unwrap_err().into());
    })
    .await;

    assert_eq!(new::TRIPS.get(store, key()).await.unwrap().unwrap().value, newer);
    tolerating_newer(store.commit(&copy("next request"))).await.unwrap();
}

#[tokio::test]
async fn an_unknown_variant_is_from_a_newer_release_and_not_damage() {
    let stored = record(new::TRIPS, &new::Trip { ends: vec![new::End::Towed], ..new::trip() });
    let fault = tolerating_newer(async { old::TRIPS.decode(&stored) }).await.unwrap_err();
    assert!(fault.to_string().contains("Towed"), "{fault}");
    assert_says_to_upgrade(fault);
}

#[tokio::test]
async fn a_record_that_is_cut_short_is_damaged() {
    let whole = record(new::TRIPS, &new::trip());
    for length in 2..whole.body.len() {
        let cut = Record { body: whole.body[..length].to_vec(), ..whole.clone() };
        let fault = tolerating_newer(async { old::TRIPS.decode(&cut) }).await.unwrap_err();
        assert!(fault.to_string().contains("is damaged"), "{fault}");
        assert_eq!(old::TRIPS.holds(&cut, &old::trip()), Ok(false));
    }
}

#[tokio::test]
async fn a_repair_may_replace_a_damaged_record_but_not_a_newer_one() {
    let world = World::default();
    let store: &dyn Store = &*world.sqlite;
    let put = |record| [Action::Put(record, farebox_platform::store::Condition::Always)];
    old::TRIPS.check_replaceable(store, &[key()]).await.unwrap();

    let newer = record(new::TRIPS, &new::trip());
    store.commit(&put(Record { body: vec![1, 0xc1], ..newer.clone() })).await.unwrap();
    old::TRIPS.check_replaceable(store, &[key()]).await.unwrap();

    store.commit(&put(newer)).await.unwrap();
    assert_says_to_upgrade(old::TRIPS.check_replaceable(store, &[key()]).await.unwrap_err());
}

#[test]
#[should_panic(expected = "is now written as")]
fn a_test_of_bytes_fails_when_a_field_is_added() {
    new::TRIPS.assert_bytes(&new::trip(), &record(old::TRIPS, &old::trip()).body);
}
