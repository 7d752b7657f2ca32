//! One commit as one transaction.

use farebox_platform::store::{Action, Condition, Record, Unmet};
use rusqlite::{CachedStatement, Connection, Result, TransactionBehavior};

use crate::order::Ranked;
use crate::read::Lookup;

/// Applies the actions in `order`. If any condition fails, it writes nothing and lists them all.
pub(crate) fn apply(connection: &mut Connection, actions: &[Action], order: &[Ranked]) -> Result<Vec<Unmet>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut unmet = Vec::new();
    for of_table in order.chunk_by(|a, b| a.table == b.table) {
        let mut table = Table::new(&transaction, of_table[0].table)?;
        for &Ranked { index, .. } in of_table {
            let action = &actions[index];
            // After a failure the rest is only checked, since it would be rolled back.
            if (unmet.is_empty() && table.write(action)?) || action.condition() == Condition::Always {
                continue;
            }
            let stored = table.lookup.get(action.key())?;
            if !action.condition().holds(stored.as_ref().map(|stored| stored.version)) {
                unmet.push(Unmet { action: index, stored });
            }
        }
    }
    if unmet.is_empty() {
        transaction.commit()?;
    }
    unmet.sort_unstable_by_key(|unmet| unmet.action);
    Ok(unmet)
}

struct Table<'a> {
    lookup: Lookup<'a>,
    put: CachedStatement<'a>,
    update: CachedStatement<'a>,
    delete: CachedStatement<'a>,
    add: CachedStatement<'a>,
}

impl<'a> Table<'a> {
    fn new(connection: &'a Connection, table: &str) -> Result<Self> {
        let prepare = |sql: String| connection.prepare_cached(&sql);
        let insert = format!("INSERT INTO \"{table}\" (pk, sk, version, count, fact, body)");
        let replace = "SET version = ?3, count = ?4, fact = ?5, body = ?6";
        Ok(Self {
            lookup: Lookup::new(connection, table)?,
            put: prepare(format!(
                "{insert} VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE {replace} WHERE version <= ?7"
            ))?,
            update: prepare(format!("UPDATE \"{table}\" {replace} WHERE pk = ?1 AND sk = ?2 AND version = ?7"))?,
            delete: prepare(format!("DELETE FROM \"{table}\" WHERE pk = ? AND sk = ?"))?,
            add: prepare(format!(
                "{insert} VALUES (?1, ?2, 0, ?3, 0, x'') ON CONFLICT DO UPDATE SET count = count + ?3"
            ))?,
        })
    }

    /// Says whether the action is known to have met its condition.
    fn write(&mut self, action: &Action) -> Result<bool> {
        match action {
            Action::Put(Record { key, version, count, fact, body }, condition) => {
                let (statement, stored_version) = match *condition {
                    Condition::Always => (&mut self.put, i64::MAX),
                    Condition::Absent => (&mut self.put, -1),
                    Condition::AtMost(version) => (&mut self.put, version.cast_signed()),
                    Condition::Version(version) => (&mut self.update, version.cast_signed()),
                };
                Ok(statement.execute((&key.partition, &key.sort, version, count, fact, body, stored_version))? == 1)
            }
            Action::Delete(key, condition) => {
                let holds = condition.holds(self.lookup.get(key)?.map(|stored| stored.version));
                if holds {
                    self.delete.execute((&key.partition, &key.sort))?;
                }
                Ok(holds)
            }
            Action::Add(key, amount) => Ok(self.add.execute((&key.partition, &key.sort, amount))? == 1),
            Action::Check(..) => Ok(false),
        }
    }
}
