//! A name in a text, and what it was linked to. Each field is worked out when it is read.

use super::record::{Pairs, Value, record, rounded};
use crate::gazetteer::{Form, Point, Site};
use crate::linker::Linker;
use crate::matchers::{Source, facility};
use crate::posterior::candidates::Candidate;
use crate::posterior::verdict::{Choice, Verdict};
use crate::reader::Role;
use crate::regions::PREFECTURES;

/// The country of a place that spans several, such as ヨーロッパ.
pub(super) const SEVERAL_COUNTRIES: &str = "ZZ";

/// A name in a text.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub(super) linker: &'a Linker,
    pub(super) verdict: &'a Verdict,
    pub(super) row: usize,
}

record! { Mention:
    row, start, end, surface, id, entity, kind, group, prominence, name_type as "type", role, roles,
    on_site, confidence, probability, prefecture, municipality, municipality_code, country, lat,
    lon, precision, radius_km, regions, candidates, alternatives, external_ids, site_codes,
}

impl<'a> Mention<'a> {
    /// The position of its text in the batch.
    pub fn row(&self) -> usize {
        self.row
    }

    /// Its first code point in the caller's text.
    pub fn start(&self) -> usize {
        self.verdict.start as usize
    }

    /// The code point after its last.
    pub fn end(&self) -> usize {
        self.verdict.end as usize
    }

    /// The name as it was written.
    pub fn surface(&self) -> &'a str {
        &self.verdict.surface
    }

    /// What identifies the place in every text and release, if a gazetteer lists it.
    pub fn id(&self) -> Option<String> {
        self.id_of(self.verdict.best()?)
    }

    /// The name of the place that it most likely means. That of an unlisted place is its surface.
    pub fn entity(&self) -> &'a str {
        self.verdict.entity().map_or(self.surface(), |entity| self.linker.gazetteer.name(entity))
    }

    /// What sort of place that is.
    pub fn kind(&self) -> &'a str {
        match (self.verdict.entity(), self.verdict.source) {
            (Some(entity), _) => self.linker.gazetteer.kind_name(entity),
            (None, Source::Unlisted(kind)) if kind.name_type == self.verdict.name_type => kind.name,
            (None, _) => ["place", "company", "product"][self.verdict.name_type as usize],
        }
    }

    /// The group of its kind.
    pub fn group(&self) -> &'a str {
        crate::Kind::called(self.kind()).group
    }

    /// From 0 for a hamlet or an unlisted place, to 5 for what everyone in Japan knows.
    pub fn prominence(&self) -> f64 {
        self.verdict.entity().map_or(0.0, |entity| self.linker.gazetteer.prominence(entity).into())
    }

    /// Whether it names a place, an organisation or a thing.
    pub fn name_type(&self) -> &'a str {
        self.verdict.name_type.name()
    }

    /// What the place is to the writer.
    pub fn role(&self) -> &'a str {
        let is_place = self.verdict.name_type == crate::NameType::Place;
        if is_place { self.verdict.context.role() } else { Role::Other }.name()
    }

    /// The probability of each role, in the order of [`Role::ALL`].
    pub fn roles(&self) -> Vec<f64> {
        self.verdict.context.roles.map(f64::from).into()
    }

    /// The probability that the writer is in the place's region as they write.
    pub fn on_site(&self) -> f64 {
        rounded(self.verdict.context.on_site, 4)
    }

    /// The probability that it is a name, and means this place or lies there.
    pub fn confidence(&self) -> f64 {
        let Verdict { choices, chance, .. } = self.verdict;
        let same = choices.iter().filter(|choice| self.is_same_place(choice));
        let belief = if choices.is_empty() { 1.0 } else { same.map(|choice| choice.belief).sum() };
        rounded((chance * belief).min(1.0), 4)
    }

    /// The probability that the text is set there, and does not only speak of it.
    pub fn probability(&self) -> f64 {
        rounded(self.verdict.relevance, 4)
    }

    /// Its prefecture, if it lies in only one.
    pub fn prefecture(&self) -> Option<&'a str> {
        let (first, others) = self.sites().split_first()?;
        let is_together = others.iter().all(|site| site.prefecture() == first.prefecture());
        is_together.then(|| PREFECTURES[first.prefecture_index()].name.as_str())
    }

    /// Its city, town or village, if it lies in only one.
    pub fn municipality(&self) -> Option<&'a str> {
        let gazetteer = &self.linker.gazetteer;
        Some(gazetteer.name(gazetteer.unit(self.code()?)?))
    }

    /// That municipality's five-digit JIS code.
    pub fn municipality_code(&self) -> Option<String> {
        self.code().map(|code| format!("{code:05}"))
    }

    /// The ISO 3166 code of its country, if it lies in only one.
    pub fn country(&self) -> Option<&'a str> {
        let abroad = self.linker.gazetteer.country(self.verdict.best()?.meaning.entity);
        if self.sites().is_empty() {
            abroad.filter(|&code| code != SEVERAL_COUNTRIES)
        } else {
            Some("JP")
        }
    }

    /// Its latitude.
    pub fn lat(&self) -> Option<f64> {
        self.point().map(|point| rounded(point.lat, 5))
    }

    /// Its longitude.
    pub fn lon(&self) -> Option<f64> {
        self.point().map(|point| rounded(point.lon, 5))
    }

    /// What the coordinates stand for.
    pub fn precision(&self) -> Option<&'a str> {
        self.point().map(|point| point.precision.name())
    }

    /// Nine times in ten, the place is this close to the coordinates.
    pub fn radius_km(&self) -> Option<f64> {
        self.linker.circle(self.verdict).map(|(_, km)| rounded(km, 2))
    }

    /// The share of each region that it may mean, the largest first.
    pub fn regions(&self) -> Pairs<'a, f64> {
        let name = |region: u16| self.linker.regions.list[usize::from(region)].name.as_str();
        Pairs(
            self.verdict
                .shares
                .iter()
                .map(|&(region, share)| (name(region), share.into()))
                .collect(),
        )
    }

    /// The names of all the places that it could mean.
    pub fn candidates(&self) -> Vec<&'a str> {
        let (Source::Name, gazetteer) = (self.verdict.source, &self.linker.gazetteer) else {
            return vec![self.entity()];
        };
        let mut names = Vec::new();
        for spelled in gazetteer.spelled(self.verdict.name) {
            let name = gazetteer.name(spelled.entity);
            if spelled.form != Form::Local
                && gazetteer.is_somewhere(spelled.entity)
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
        names
    }

    /// Its other likely meanings, the likeliest first.
    pub fn alternatives(&self) -> Vec<Pairs<'a, Value<'a>>> {
        let own = self.id();
        let alternative = |Choice { candidate, belief }: &Choice| {
            let id = self.id_of(candidate).filter(|id| Some(id) != own.as_ref())?;
            let point = self.linker.point_of(candidate);
            Some(Pairs(vec![
                ("id", id.into()),
                ("name", self.linker.gazetteer.name(candidate.meaning.entity).into()),
                ("lat", point.map(|point| rounded(point.lat, 5)).into()),
                ("lon", point.map(|point| rounded(point.lon, 5)).into()),
                ("probability", rounded(self.verdict.chance * belief, 4).into()),
            ]))
        };
        self.verdict.choices.iter().filter_map(alternative).collect()
    }

    /// What other databases call it. Imported lists add these to a built-in place.
    pub fn external_ids(&self) -> Pairs<'a, &'a str> {
        let (own, gazetteer) = (self.id(), &self.linker.gazetteer);
        let candidates = self.verdict.choices.iter().map(|choice| &choice.candidate);
        let same = candidates.filter(|candidate| own.is_some() && self.id_of(candidate) == own);
        let row = self.verdict.entity().zip(self.code()).and_then(|(known, municipality)| {
            facility::row_for(gazetteer, self.verdict.name, known, municipality)
        });
        let listed = (row.map(|row| (row, None)).into_iter())
            .chain(same.map(|candidate| (candidate.meaning.entity, candidate.meaning.part)))
            .flat_map(|(entity, part)| gazetteer.external_ids(entity, part).split('|'));
        Pairs(listed.filter_map(|pair| pair.split_once('=')).collect())
    }

    /// The JIS codes of the prefectures and municipalities that it lies in.
    pub fn site_codes(&self) -> Vec<usize> {
        self.sites().iter().map(|site| site.code.into()).collect()
    }

    fn sites(&self) -> &'a [Site] {
        self.verdict.best().map_or(&[], |best| self.linker.gazetteer.sites(best.meaning.entity))
    }

    fn code(&self) -> Option<u16> {
        let [site] = self.sites() else { return None };
        Some(site.municipality()).filter(|&code| code != 0)
    }

    fn point(&self) -> Option<Point> {
        match self.verdict.offset {
            Some(_) => self.linker.circle(self.verdict).map(|(point, _)| point),
            None => self.linker.point_of(self.verdict.best()?),
        }
    }

    /// Each 丁目 or 小字 has its own id, under that of its town.
    fn id_of(&self, candidate: &Candidate) -> Option<String> {
        let gazetteer = &self.linker.gazetteer;
        let id = (!candidate.is_namesake).then(|| gazetteer.id(candidate.meaning.entity))?;
        Some(match candidate.meaning.part.map_or("", |part| gazetteer.part_text(part)) {
            "" => id,
            part => format!("{id}/{part}"),
        })
    }

    /// A city, its station and its old town are one place to someone who writes only 札幌.
    fn is_same_place(&self, choice: &Choice) -> bool {
        let entity = choice.candidate.meaning.entity;
        let is_best = self.verdict.best().is_some_and(|best| best.meaning.entity == entity);
        is_best || (self.code().is_some() && self.linker.gazetteer.sites(entity) == self.sites())
    }
}
