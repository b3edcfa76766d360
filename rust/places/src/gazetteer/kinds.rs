//! The kinds of place, from `data/kinds.csv`.

use std::sync::LazyLock;

use super::entity::Precision;

const TABLE: &str = include_str!("../../../../data/kinds.csv");
/// What a kind that the table lacks, such as a user's own, is treated as.
const UNKNOWN: &str = "place";

static KINDS: LazyLock<Vec<Kind>> =
    LazyLock::new(|| TABLE.lines().skip(1).map(Kind::new).collect());

/// A sort of place, such as a station or a river.
pub struct Kind {
    /// What answers call it.
    pub name: &'static str,
    /// The kinds that it shares weights with.
    pub group: &'static str,
    /// The most that one point can stand for.
    pub precision: Precision,
    /// What the names of unlisted places of this kind start with, between spaces.
    pub(crate) openings: &'static str,
    /// What they end with.
    pub(crate) endings: &'static str,
    pub(crate) level: Level,
    pub(crate) name_type: NameType,
    /// Its name and its group, as the parts of a feature.
    pub(crate) keys: [u64; 2],
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NameType {
    /// Somewhere that one can be.
    Place,
    /// A company, a team or a newspaper.
    Organisation,
    /// A dish, a product or an event.
    Thing,
}

impl NameType {
    pub(crate) const ALL: [Self; 3] = [Self::Place, Self::Organisation, Self::Thing];

    pub(crate) fn name(self) -> &'static str {
        ["place", "organisation", "thing"][self as usize]
    }
}

/// A kind's place in an address, from the widest to the town, and then the other kinds that a
/// grammar must tell apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Prefecture,
    County,
    Municipality,
    Ward,
    FormerMunicipality,
    GridStreet,
    Town,
    Station,
    Neighborhood,
    AreaCode,
    CityAbroad,
    Surname,
    NotPlace,
    Other,
}

impl Level {
    /// Whether it has, or had, a government of its own.
    pub fn is_government(self) -> bool {
        self <= Self::FormerMunicipality
    }
}

impl Kind {
    /// Every kind in the table.
    pub fn all() -> &'static [Self] {
        &KINDS
    }

    /// The kind of this name, or a plain place if there is none.
    pub fn called(name: &str) -> &'static Self {
        let find = |name| KINDS.iter().find(|kind| kind.name == name);
        find(name).or_else(|| find(UNKNOWN)).expect("the table has plain places")
    }

    fn new(row: &'static str) -> Self {
        let cells: Vec<&str> = row.split(',').collect();
        let [name, group, precision, openings, endings] = cells[..] else {
            panic!("data/kinds.csv has a bad row: {row}");
        };
        let level = match name {
            "prefecture" => Level::Prefecture,
            "county" => Level::County,
            "municipality" => Level::Municipality,
            "ward" => Level::Ward,
            "former_municipality" => Level::FormerMunicipality,
            "grid_street" => Level::GridStreet,
            "town" => Level::Town,
            "station" => Level::Station,
            "neighborhood" => Level::Neighborhood,
            "area_code" => Level::AreaCode,
            "city" => Level::CityAbroad,
            "surname" => Level::Surname,
            "not_place" => Level::NotPlace,
            _ => Level::Other,
        };
        let name_type = match group {
            "organisation" => NameType::Organisation,
            "goods" | "event" => NameType::Thing,
            _ => NameType::Place,
        };
        let precision = Precision::ALL.into_iter().find(|known| known.name() == precision);
        let precision = precision.expect("data/kinds.csv names known precisions");
        let keys = [name, group].map(crate::reader::hash);
        Self { name, group, precision, openings, endings, level, name_type, keys }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_own_kind_is_a_plain_place() {
        assert_eq!(Kind::called("farm").name, "place");
        assert_eq!(Kind::called("media").name_type, NameType::Organisation);
    }
}
