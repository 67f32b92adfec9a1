//! Which sheets hold the data.

use std::collections::BTreeSet;

use calamine::SheetVisible;

use super::sheet::Sheet;
use crate::Error;
use crate::source::Source;

/// One known header can be chance, as over a column of instructions.
const ENOUGH_KNOWN: usize = 2;

/// The sheet that is asked for by its name or its number, or else all that are visible.
pub(super) fn candidates<'a>(
    file: &str,
    all: &'a [calamine::Sheet],
    wanted: Option<&str>,
) -> Result<Vec<&'a str>, Error> {
    let Some(wanted) = wanted else {
        let visible = all.iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.as_str()).collect());
    };
    let by_name =
        all.iter().find(|sheet| sheet.name.trim().to_lowercase() == wanted.to_lowercase());
    let by_number = || all.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let Some(sheet) = by_name.or_else(by_number) else {
        let names = listed(all.iter().map(|sheet| sheet.name.as_str()));
        return Err(Error::file(
            file,
            format!("there is no sheet `{wanted}`; give --sheet one of {names}"),
        ));
    };
    Ok(vec![&sheet.name])
}

pub(super) fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}

/// A sheet's headers in lower case.
pub(super) fn headers(sheet: &Sheet) -> BTreeSet<String> {
    let names = sheet.table().map_or(&[][..], Source::names);
    names.iter().map(|name| name.to_lowercase()).collect()
}

pub(super) fn has_known_headers(sheet: &Sheet, expected: &[String]) -> bool {
    headers(sheet).iter().filter(|name| expected.contains(name)).count() >= ENOUGH_KNOWN
}

/// For each sheet, whether it has the commonest layout, give or take a few columns.
pub(super) fn alike(sheets: &[Sheet], expected: &[String]) -> Vec<bool> {
    let all: Vec<BTreeSet<String>> = sheets.iter().map(headers).collect();
    let are_like = |model: &BTreeSet<String>| -> Vec<bool> {
        let known: BTreeSet<String> =
            model.iter().filter(|name| expected.contains(name)).cloned().collect();
        let is_like = |own: &BTreeSet<String>| {
            2 * own.intersection(model).count() > model.len()
                || known.len() >= ENOUGH_KNOWN && known.is_subset(own)
        };
        all.iter().map(is_like).collect()
    };
    let merit = |(sheet, own): &(&Sheet, &BTreeSet<String>)| {
        let followers = are_like(own).into_iter().filter(|&is_like| is_like).count();
        let rows = sheet.table().map_or(0, Source::approximate_rows);
        (own.len() > 1, followers, has_known_headers(sheet, expected), rows)
    };
    sheets.iter().zip(&all).max_by_key(merit).map_or_else(Vec::new, |(_, model)| are_like(model))
}
