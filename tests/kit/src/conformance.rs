//! What every store adapter must do. Keys start with `run`, so that the suite can share a store with others.

use farebox_platform::store::{Action, CommitError, Condition, Key, Range, Record, Store, Unmet};

const TABLE: &str = "billing";
const OTHER_TABLE: &str = "quarantine";

pub async fn check(store: &dyn Store, run: &str) {
    let suite = Suite { store, run };
    suite.records_come_back_as_they_were_put().await;
    suite.a_failed_condition_writes_nothing_and_returns_the_record().await;
    suite.each_condition_holds_exactly_when_it_should().await;
    suite.adding_starts_from_zero_and_keeps_the_rest().await;
    suite.a_range_is_ordered_by_bytes_and_paged().await;
    suite.a_sharded_partition_is_read_like_any_other().await;
    suite.a_scan_finds_its_prefix_across_pages().await;
    suite.a_commit_is_full_at_its_limit_and_takes_each_key_once().await;
}

struct Suite<'a> {
    store: &'a dyn Store,
    run: &'a str,
}

impl Suite<'_> {
    fn key(&self, partition: &str, sort: &str) -> Key {
        Key { table: TABLE, partition: format!("{}{partition}", self.run), sort: sort.into() }
    }

    fn record(&self, partition: &str, sort: &str, version: u64) -> Record {
        Record { key: self.key(partition, sort), version, count: 0, fact: false, body: vec![1, 0, 255] }
    }

    async fn put(&self, records: &[Record]) {
        let puts: Vec<_> = records.iter().map(|record| Action::Put(record.clone(), Condition::Always)).collect();
        self.store.commit(&puts).await.unwrap();
    }

    async fn get(&self, key: &Key) -> Option<Record> {
        self.store.get(std::slice::from_ref(key)).await.unwrap().remove(0)
    }

    async fn records_come_back_as_they_were_put(&self) {
        let plain = Record { count: -3, ..self.record("get#Köln \"'; --", "", 7) };
        let largest = Record { body: vec![7; Record::MAX_BODY_BYTES], ..self.record("get#large", "#", 1) };
        let elsewhere = Record { key: Key { table: OTHER_TABLE, ..plain.key.clone() }, body: vec![], ..plain.clone() };
        self.put(&[plain.clone(), largest.clone(), elsewhere.clone()]).await;
        let keys = [&largest.key, &self.key("get#absent", ""), &plain.key, &elsewhere.key, &plain.key].map(Key::clone);
        let expected = [Some(largest), None, Some(plain.clone()), Some(elsewhere), Some(plain)];
        assert_eq!(self.store.get(&keys).await.unwrap(), expected);
        assert_eq!(self.store.get(&[]).await.unwrap(), []);
        assert_eq!(self.store.commit(&[]).await, Ok(()));
    }

    async fn a_failed_condition_writes_nothing_and_returns_the_record(&self) {
        let taken = self.record("atomic#taken", "", 1);
        let new = self.record("atomic#new", "", 1);
        let counter = self.key("atomic#counter", "");
        self.put(std::slice::from_ref(&taken)).await;
        let actions = [
            Action::Put(new.clone(), Condition::Absent),
            Action::Put(Record { body: vec![9], ..taken.clone() }, Condition::Absent),
            Action::Add(counter.clone(), 1),
            Action::Check(self.key("atomic#absent", ""), Condition::Version(1)),
        ];
        let unmet = vec![Unmet { action: 1, stored: Some(taken.clone()) }, Unmet { action: 3, stored: None }];
        assert_eq!(self.store.commit(&actions).await, Err(CommitError::Unmet(unmet)));
        assert_eq!(self.store.get(&[new.key, counter, taken.key.clone()]).await.unwrap(), [None, None, Some(taken)]);
    }

    async fn each_condition_holds_exactly_when_it_should(&self) {
        use Condition::{Absent, Always, AtMost, Version};
        let cases = [
            (Always, true, true),
            (Absent, true, false),
            (Version(5), false, true),
            (Version(4), false, false),
            (AtMost(5), true, true),
            (AtMost(4), true, false),
        ];
        for (case, (condition, when_absent, at_version_5)) in cases.into_iter().enumerate() {
            for (stored, holds) in [(false, when_absent), (true, at_version_5)] {
                for verb in ["put", "delete", "check"] {
                    let old = self.record("condition", &format!("{case} {stored} {verb}"), 5);
                    let key = old.key.clone();
                    let new = Record { version: 6, ..old.clone() };
                    let before = if stored { Some(old) } else { None };
                    self.put(before.as_slice()).await;
                    let (action, after) = match verb {
                        "put" => (Action::Put(new.clone(), condition), Some(new)),
                        "delete" => (Action::Delete(key.clone(), condition), None),
                        _ => (Action::Check(key.clone(), condition), before.clone()),
                    };
                    let refusal = CommitError::Unmet(vec![Unmet { action: 0, stored: before.clone() }]);
                    let expected = if holds { (Ok(()), after) } else { (Err(refusal), before) };
                    assert_eq!((self.store.commit(&[action]).await, self.get(&key).await), expected, "{key:?}");
                }
            }
        }
    }

    async fn adding_starts_from_zero_and_keeps_the_rest(&self) {
        let counter = self.key("add#counter", "");
        let record = self.record("add#record", "", 3);
        self.put(std::slice::from_ref(&record)).await;
        for amount in [5, -2] {
            let adds = [Action::Add(counter.clone(), amount), Action::Add(record.key.clone(), amount)];
            self.store.commit(&adds).await.unwrap();
        }
        let started = Record { key: counter.clone(), version: 0, count: 3, fact: false, body: vec![] };
        assert_eq!(self.get(&counter).await, Some(started));
        assert_eq!(self.get(&record.key).await, Some(Record { count: 3, ..record }));
    }

    async fn a_range_is_ordered_by_bytes_and_paged(&self) {
        let sorts = ["", "A", "a", "a#b", "ab", "b", "é"];
        self.put(&sorts.map(|sort| self.record("range", sort, 1))).await;
        self.put(&[self.record("range2", "a", 1)]).await;
        for (first, last, expected) in [("", None, &sorts[..]), ("a", Some("b"), &sorts[2..6]), ("b", Some("a"), &[])] {
            let partition = self.key("range", "").partition;
            let range = Range { table: TABLE, partition, first: first.into(), last: last.map(Into::into) };
            assert_eq!(self.sort_keys_in(&range, 2).await, expected);
        }
    }

    async fn sort_keys_in(&self, range: &Range, limit: usize) -> Vec<String> {
        let mut found = Vec::new();
        let mut after = None;
        loop {
            let page = self.store.range(range, after.as_ref(), limit).await.unwrap();
            assert!(page.records.len() <= limit);
            found.extend(page.records.into_iter().map(|record| record.key.sort));
            let Some(next) = page.next else { return found };
            after = Some(next);
        }
    }

    async fn a_sharded_partition_is_read_like_any_other(&self) {
        let sorts: Vec<_> = (100..500).map(|number| number.to_string()).collect();
        let records: Vec<_> = sorts.iter().map(|sort| self.record("sharded*a#b", sort, 1)).collect();
        for records in records.chunks(self.store.commit_limit()) {
            self.put(records).await;
        }
        assert_eq!(self.get(&records[7].key).await.as_ref(), Some(&records[7]));
        let partition = records[0].key.partition.clone();
        let whole = Range { table: TABLE, partition, first: String::new(), last: None };
        assert_eq!(self.sort_keys_in(&whole, 60).await, sorts);
        let part = Range { first: "110".into(), last: Some("114".into()), ..whole };
        assert_eq!(self.sort_keys_in(&part, 2).await, sorts[10..15]);
        assert_eq!(self.scanned("sharded*", 150).await, records);
    }

    async fn scanned(&self, prefix: &str, limit: usize) -> Vec<Record> {
        let prefix = self.key(prefix, "").partition;
        let mut found = Vec::new();
        let mut after = None;
        loop {
            let page = self.store.scan(TABLE, &prefix, after.as_ref(), limit).await.unwrap();
            assert!(page.records.len() <= limit);
            found.extend(page.records);
            let Some(next) = page.next else { break };
            after = Some(next);
        }
        found.sort_by(|a, b| a.key.cmp(&b.key));
        found
    }

    async fn a_scan_finds_its_prefix_across_pages(&self) {
        let keys = [("scan#", ""), ("scan#a", ""), ("scan#a", "1"), ("scan#a", "2"), ("scan#\u{10FFFF}x", "")];
        let expected = keys.map(|(partition, sort)| self.record(partition, sort, 1));
        self.put(&expected).await;
        self.put(&[self.record("scan", "", 1), self.record("scan$", "", 1)]).await;
        assert_eq!(self.scanned("scan#", 3).await, expected);
    }

    async fn a_commit_is_full_at_its_limit_and_takes_each_key_once(&self) {
        let count = self.store.commit_limit().min(250);
        let records: Vec<_> = (0..count).map(|n| self.record("full", &n.to_string(), 1)).collect();
        self.put(&records).await;
        let absent = (0..150).map(|n| self.key("full#absent", &n.to_string()));
        let keys: Vec<_> = records.iter().map(|record| record.key.clone()).chain(absent).collect();
        assert_eq!(self.store.get(&keys).await.unwrap().into_iter().flatten().collect::<Vec<_>>(), records);

        let twice = self.key("twice", "");
        let refused = self.store.commit(&[Action::Add(twice.clone(), 1), Action::Add(twice.clone(), 1)]).await;
        assert!(matches!(refused, Err(CommitError::Fault(_))), "{refused:?}");
        assert_eq!(self.get(&twice).await, None);
    }
}
