//! Adding one gazetteer to another, and correcting it.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::entity::{Precision, Site};
use super::jagged::Bytes;
use super::kinds::Kind;
use super::tables::{Facts, Tables};
use crate::text::Folder;

/// A corrected place that is no farther than this from the old one is the same place.
const SAME_PLACE_KM: f32 = 5.0;

/// A spelling that loses some or all of its meanings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strike {
    /// The spelling, in any of its variants.
    pub text: String,
    /// The meanings that it loses.
    pub scope: Scope,
}

/// Which meanings a [`Strike`] takes away.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// All of them.
    Everywhere,
    /// Those in the prefecture or municipality of this code.
    Within(u16),
    /// The one with this id.
    Id(String),
}

impl Tables {
    /// Strikes every other meaning of each of its spellings.
    pub fn overriding(mut self) -> Self {
        let spellings = self.entities().flat_map(|entity| self.spellings_of(entity));
        let strike = |(text, _): (&str, _)| Strike { text: text.into(), scope: Scope::Everywhere };
        self.strikes = spellings.map(strike).collect();
        self
    }

    /// These entities, less the meanings that `other` strikes, and then the other's entities.
    pub fn merged(mut self, other: &Self) -> Self {
        let mut folder = Folder::default();
        let mut scopes = HashMap::<Vec<char>, Vec<&Scope>>::default();
        for strike in &other.strikes {
            scopes.entry(folder.fold(&strike.text).into()).or_default().push(&strike.scope);
        }
        let struck = self.strike(&scopes);
        let (first_entity, first_spelling) = (self.entities().end, self.spellings.items.len());
        self.append(other);
        for row in first_spelling..self.spellings.items.len() {
            let text = self.spelling_texts.text(row as u32);
            self.spellings.items[row].is_asserted |=
                !scopes.is_empty() && scopes.contains_key(folder.fold(text));
        }
        self.inherit_ids(first_entity, &struck);
        self.retire_restated_towns(first_entity);
        self
    }

    /// Takes away meanings, and returns the entities that lost one.
    fn strike(&mut self, scopes: &HashMap<Vec<char>, Vec<&Scope>>) -> Vec<u32> {
        let (mut folder, mut struck) = (Folder::default(), Vec::new());
        // Folding every spelling would take a good part of the start-up.
        let starts: foldhash::HashSet<char> =
            scopes.keys().flat_map(|k| k.first().copied()).collect();
        for entity in self.entities().filter(|_| !scopes.is_empty()) {
            for row in self.spellings.positions(entity) {
                let text = self.spelling_texts.text(row);
                if Folder::may_start_with(text, |first| starts.contains(&first))
                    && let Some(scopes) = scopes.get(folder.fold(text))
                    && scopes.iter().any(|scope| self.is_in_scope(entity, scope))
                {
                    self.spellings.items[row as usize].is_struck = true;
                    struck.push(entity);
                }
            }
        }
        struck
    }

    fn is_in_scope(&self, entity: u32, scope: &Scope) -> bool {
        match scope {
            Scope::Everywhere => true,
            Scope::Id(id) => self.id(entity) == *id,
            &Scope::Within(code) => {
                self.sites(entity).iter().any(|site| site.overlaps(Site { code, share: 1.0 }))
            }
        }
    }

    fn append(&mut self, other: &Self) {
        let kinds: Vec<u16> = other.kind_names.iter().map(|kind| self.kind_number(kind)).collect();
        let renumbered = |facts: &Facts| Facts { kind: kinds[usize::from(facts.kind)], ..*facts };
        self.facts.extend(other.facts.iter().map(renumbered));
        self.points.extend(&other.points);
        self.names.append(&other.names);
        self.towns.append(&other.towns);
        self.ids.append(&other.ids);
        self.external_ids.append(&other.external_ids);
        self.sites.append(&other.sites);
        self.postal_codes.append(&other.postal_codes);
        self.spellings.append(&other.spellings);
        self.parts.append(&other.parts);
        self.spelling_texts.append(&other.spelling_texts);
        self.part_texts.append(&other.part_texts);
        self.part_external_ids.append(&other.part_external_ids);
        self.houses.append(&other.houses);
        self.strikes.extend(other.strikes.iter().cloned());
        for credit in &other.credits {
            if !self.credits.contains(credit) {
                self.credits.push(credit.clone());
            }
        }
    }

    /// Gives each entity from `first` on the id of the `struck` one that it restates, if any.
    fn inherit_ids(&mut self, first: u32, struck: &[u32]) {
        let mut namesakes = HashMap::<&str, Vec<u32>>::default();
        struck.iter().for_each(|&old| namesakes.entry(self.name(old)).or_default().push(old));
        let inherited = |new: u32| {
            let namesakes =
                namesakes.get(self.name(new)).filter(|_| self.ids.get(new).is_empty())?;
            let same = namesakes.iter().filter(|&&old| self.is_same_place(old, new));
            same.max_by(|&&a, &&b| self.prominence(a).total_cmp(&self.prominence(b)))
        };
        if (first..self.entities().end).all(|new| inherited(new).is_none()) {
            return;
        }
        let mut ids = Bytes::default();
        for entity in self.entities() {
            match (entity >= first).then(|| inherited(entity)).flatten() {
                Some(&old) => ids.push(self.id(old)),
                None => ids.push(self.ids.get(entity)),
            }
        }
        self.ids = ids;
    }

    /// Lets each registered town from `first` on stand for the earlier one that has its id.
    ///
    /// It repeats all that the earlier one knew. Were both kept, they would share its probability.
    fn retire_restated_towns(&mut self, first: u32) {
        let key = |entity: u32| {
            let code = self.sites(entity).first().map(|site| site.code);
            (self.kind_name(entity) == "town")
                .then(|| (self.names.get(entity), code, self.ward(entity)))
        };
        let is_registered = |&town: &u32| {
            let mut ids = self.parts(town).map(Some).chain([None]);
            ids.any(|part| self.external_ids(town, part).starts_with("abr="))
        };
        let restated: foldhash::HashSet<_> =
            (first..self.entities().end).filter(is_registered).filter_map(key).collect();
        if restated.is_empty() {
            return;
        }
        let is_restated = |&old: &u32| key(old).is_some_and(|key| restated.contains(&key));
        for old in (0..first).filter(is_restated).collect::<Vec<_>>() {
            for row in self.spellings.positions(old) {
                self.spellings.items[row as usize].is_struck = true;
            }
        }
    }

    fn is_same_place(&self, old: u32, new: u32) -> bool {
        let (here, there) = (self.point(old), self.point(new));
        let are_exact = here.precision.min(there.precision) >= Precision::Neighborhood;
        let overlaps = |site: &Site| self.sites(new).iter().any(|&other| site.overlaps(other));
        Kind::called(self.kind_name(new)).group != "look_alike"
            && self.sites(old).iter().any(overlaps)
            && !(are_exact && here.km_to(there) > SAME_PLACE_KM)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{entity, tables};

    fn namesakes() -> Tables {
        tables(&[entity("伊達市", "municipality", 1233), entity("伊達市", "municipality", 7213)])
    }

    fn still_spelled(tables: &Tables) -> Vec<u32> {
        tables.entities().filter(|&at| tables.spellings_of(at).next().is_some()).collect()
    }

    #[test]
    fn a_strike_may_be_limited() {
        for (scope, kept) in [
            (Scope::Everywhere, vec![]),
            (Scope::Within(7000), vec![0]),
            (Scope::Id("municipality:01233:伊達市".into()), vec![1]),
        ] {
            let strikes = vec![Strike { text: "伊達市".into(), scope }];
            assert_eq!(
                still_spelled(&namesakes().merged(&Tables { strikes, ..tables(&[]) })),
                kept
            );
        }
    }

    #[test]
    fn a_registered_town_stands_for_the_one_that_it_restates() {
        let towns = tables(&[entity("本町", "town", 1233), entity("本町", "town", 7213)]);
        let mut again = entity("本町", "town", 7213);
        assert_eq!(still_spelled(&towns.clone().merged(&tables(&[again.clone()]))), [0, 1, 2]);
        again.external_ids = "abr=0721330001000".into();
        assert_eq!(still_spelled(&towns.merged(&tables(&[again]))), [0, 2]);
    }

    #[test]
    fn a_restated_place_keeps_its_id() {
        let own = tables(&[entity("伊達市", "place", 7000), entity("伊達市", "place", 13000)]);
        let merged = namesakes().merged(&own.overriding());
        assert_eq!(still_spelled(&merged), [2, 3]);
        assert_eq!(
            [merged.id(2), merged.id(3)],
            ["municipality:07213:伊達市", "place:13000:伊達市"]
        );
    }
}
