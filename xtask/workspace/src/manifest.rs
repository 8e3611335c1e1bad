//! Editing a Cargo.toml, and keeping its comments and layout.

use crate::files::Changes;
use crate::terminal;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use toml_edit::{Array, DocumentMut, Item, RawString, Table, TableLike, Value};

pub struct Manifest {
    path: PathBuf,
    document: DocumentMut,
    /// The document as it was last read or written.
    saved: String,
    has_crlf: bool,
}

impl Manifest {
    /// The Cargo.toml of this folder, or an empty one if there is none.
    pub fn of(dir: &Path) -> Result<Manifest> {
        let path = dir.join("Cargo.toml");
        let place = || terminal::path(&path);
        let text = path.exists().then(|| std::fs::read_to_string(&path)).transpose();
        let text = text.with_context(place)?.unwrap_or_default();
        let document: DocumentMut = text.parse().with_context(place)?;
        Ok(Manifest {
            saved: document.to_string(),
            document,
            has_crlf: text.contains("\r\n"),
            path,
        })
    }

    pub fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// The table under these keys, which is added if it is missing.
    pub fn table(&mut self, keys: &[&str]) -> Result<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for (depth, key) in (1..).zip(keys) {
            if !table.contains_key(key) {
                let mut missing = Table::new();
                missing.set_implicit(depth < keys.len());
                table.insert(key, missing.into());
            }
            let inner = table.get_mut(key).and_then(Item::as_table_like_mut);
            table = inner.with_context(|| format!("{}: {key} is no table", self.path.display()))?;
        }
        Ok(table)
    }

    pub fn put_last(&mut self, keys: &[&str]) -> Result<()> {
        // Only parsing gives the other tables positions of their own.
        self.document = self.document.to_string().parse()?;
        let item = keys.iter().try_fold(self.document.as_item_mut(), |item, key| item.get_mut(key));
        if let Some(table) = item.and_then(Item::as_table_mut) {
            table.set_position(Some(isize::MAX));
        }
        Ok(())
    }

    pub fn lists_member(&self, member: &str) -> bool {
        let members = self.get(&["workspace", "members"]).and_then(Item::as_array);
        members
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(|listed| listed.trim_start_matches("./").trim_end_matches('/') == member)
    }

    /// The folder in which new members go. That is `wanted`, unless the workspace lists one of its
    /// ancestors as `ancestor/*`: each folder there must then be a package, so new ones go directly
    /// into it.
    pub fn place_for_members<'a>(&self, wanted: &'a str) -> &'a str {
        let ends = [0].into_iter().chain(wanted.match_indices('/').map(|(index, _)| index + 1));
        let mut ancestors = ends.map(|end| &wanted[..end]);
        ancestors.find(|dir| self.lists_member(&format!("{dir}*"))).unwrap_or(wanted)
    }

    /// This also makes a workspace of a lone package.
    pub fn add_member(&mut self, member: &str) -> Result<()> {
        if !self.lists_member(member) {
            let members =
                self.table(&["workspace"])?.entry("members").or_insert(Array::new().into());
            append(members.as_array_mut().context("workspace.members is no list")?, member);
        }
        Ok(())
    }

    /// Returns whether there was a change to write.
    pub fn save(&mut self, changes: &mut Changes) -> Result<bool> {
        let text = self.document.to_string();
        if text == self.saved {
            return Ok(false);
        }
        let with_crlf = self.has_crlf.then(|| text.replace("\r\n", "\n").replace('\n', "\r\n"));
        changes.write(&self.path, with_crlf.as_ref().unwrap_or(&text))?;
        self.saved = text;
        Ok(true)
    }
}

/// Adds an item to a list, in the list's own layout. If each item has a line, so does the new one,
/// and a comment after the last item stays with that.
fn append(list: &mut Array, item: &str) {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let trailing = text(Some(list.trailing()));
    let Some(last) = list.iter_mut().last() else { return list.push(item) };
    let before = text(last.decor().prefix());
    let Some((_, indent)) = before.rsplit_once('\n') else { return list.push(item) };
    let after = text(last.decor().suffix()) + &trailing;
    let (comment, closing_indent) = after.rsplit_once('\n').unwrap_or_default();
    last.decor_mut().set_suffix("");
    list.push_formatted(Value::from(item).decorated(format!("{comment}\n{indent}"), ""));
    list.set_trailing(format!("\n{closing_indent}"));
    list.set_trailing_comma(true);
}
