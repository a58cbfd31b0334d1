//! The next baseline: this one, with its comments, and with what a run has found and seen mended.

use toml_edit::{Array, Item, Table, value};

use super::{Baseline, Entry, Scope};
use crate::{FindingStatus, FindingSummary, Record, finding::FORMAT};

const HEAD: &str = "\
# The findings that `--baseline` marks as known. Fill in each one's reason and link; comments are kept.
# An entry holds for every version of its driver and compiler, unless it has a line such as: driver = \"Mesa 22.3\"
";

impl Baseline {
    /// Says that it is written on hardware, or on software.
    pub fn note_devices(&mut self, is_hardware: bool) {
        if self.document.is_empty() {
            let comments = self.document.to_string();
            self.document.set_trailing("");
            self.document["format"] = value(i64::from(FORMAT));
            if let Some(mut key) = self.document.key_mut("format") {
                key.leaf_decor_mut().set_prefix(if comments.trim().is_empty() { HEAD } else { &comments });
            }
        }
        self.hardware |= is_hardware;
        set(&mut self.document, "hardware", self.hardware);
    }

    /// Marks the entry of a mended bug. Do this before adding the findings that are still there.
    pub fn note_fixed(&mut self, scope: &Scope, finding: &FindingSummary) {
        if let Some(at) = self.position(scope, finding) {
            set(self.table(at), "fixed", true);
        }
    }

    /// Gives a finding an entry, or brings the one that it has up to date. `example` is the record in its folder.
    pub fn note_found(&mut self, scope: &Scope, finding: &FindingSummary, example: &Record) {
        let at = self.position(scope, finding).unwrap_or_else(|| self.add(scope, finding));
        let is_listed = self.entries[at].ids.contains(&finding.id);
        self.entries[at].ids.extend((!is_listed).then(|| finding.id.clone()));
        let table = self.table(at);
        if let Some(ids) = table["ids"].as_array_mut().filter(|_| !is_listed) {
            ids.push(&finding.id);
        }
        if table.contains_key("fixed") {
            set(table, "fixed", false);
        }
        if finding.status == FindingStatus::New || finding.entry.as_ref().is_some_and(|entry| entry.reproducer_passed) {
            if example.reruns.failed < example.reruns.of {
                set(table, "flaky", true);
            }
            set(table, "reproducer", example.kernel.as_str());
            set(table, "found_with", example.driver.as_str());
            if !example.obtained.is_empty() {
                set(table, "obtained", Array::from_iter(&example.obtained));
            }
        }
    }

    fn position(&self, scope: &Scope, finding: &FindingSummary) -> Option<usize> {
        let id = finding.entry.as_ref().map_or(&finding.id, |entry| &entry.id);
        let entries =
            self.entries.iter().enumerate().filter(|(_, entry)| entry.ids.contains(id) && entry.applies(scope));
        entries.min_by_key(|(_, entry)| entry.fixed).map(|(at, _)| at)
    }

    fn add(&mut self, scope: &Scope, finding: &FindingSummary) -> usize {
        let (target, device) = (scope.lasting_target(), scope.lasting_device());
        let mut table = Table::new();
        table["ids"] = value(Array::from_iter([&finding.id]));
        let kind = finding.kind.to_string();
        for (key, text) in [
            ("title", &*finding.title),
            ("kind", &kind),
            ("reason", ""),
            ("link", ""),
            ("target", &target),
            ("device", device),
        ] {
            table[key] = value(text);
        }
        if !scope.deny.is_empty() {
            table["deny"] = value(Array::from_iter(&scope.deny));
        }
        // A comment at the end of the file is about what stands above it.
        let trailing = self.document.trailing().as_str().unwrap_or_default().to_owned();
        self.document.set_trailing("");
        table.decor_mut().set_prefix(format!(
            "{trailing}{}",
            if trailing.ends_with('\n') || trailing.is_empty() { "\n" } else { "\n\n" }
        ));
        self.tables().push(table);
        let (ids, target, device) = (vec![finding.id.clone()], Some(target), Some(device.to_owned()));
        self.entries.push(Entry { ids, target, device, deny: scope.deny.clone(), ..Entry::default() });
        self.entries.len() - 1
    }

    fn tables(&mut self) -> &mut toml_edit::ArrayOfTables {
        let known = self.document.entry("known").or_insert(Item::None);
        *known = Item::ArrayOfTables(std::mem::take(known).into_array_of_tables().unwrap_or_default());
        known.as_array_of_tables_mut().expect("it has just been made one")
    }

    fn table(&mut self, at: usize) -> &mut Table {
        self.tables().get_mut(at).expect("each entry has a table")
    }
}

/// Sets a value, and keeps the comment beside it.
fn set(table: &mut Table, key: &str, new: impl Into<toml_edit::Value>) {
    let mut new = new.into();
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *new.decor_mut() = old.decor().clone();
    }
    table[key] = value(new);
}

impl std::fmt::Display for Baseline {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.document.fmt(f)
    }
}
