//! What a mention looks like and what stands around it, as features.

macro_rules! features {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)+) => {
        #[derive(Clone, Copy, PartialEq)]
        #[expect(dead_code, reason = "a feature may be set only through the table of cues")]
        pub(super) enum Feature { $($(#[$doc])* $variant,)+ }
        /// The features of a mention, in the order of their bits and weights.
        pub const FEATURES: &[&str] = &[$($name,)+];
    };
}

features! {
    // Set by the table of cues.
    /// It is used as a place: へ, 周辺, に着いた.
    Locative = "locative",
    /// It is used as places and other things are: で, から.
    Oblique = "oblique",
    /// It is spoken of as by those who live there: 旧, 地区, 集落.
    Local = "local",
    /// It is used as a person: が言ってた, と飲んだ.
    Personal = "personal",
    /// It is used as a maker, a work or a performer: の新曲, を買った.
    Commercial = "commercial",
    /// It says where something comes from, or what style it is in: 産, 料理.
    Provenance = "provenance",
    /// It begins the name of an organisation: 銀行, 新聞.
    Organisation = "organisation",
    /// It names something else: 時代, 賞.
    Figurative = "figurative",
    /// A title follows: さん, 選手.
    Honorific = "honorific",

    // Its role.
    Here = "here",
    Home = "home",
    Origin = "origin",
    From = "from",
    To = "to",

    // Its spelling.
    OneCharacter = "one_character",
    TwoCharacters = "two_characters",
    ThreeCharacters = "three_characters",
    Hiragana = "hiragana",
    Katakana = "katakana",
    Latin = "latin",
    /// It ends as no person's name does: 市, 区, 駅.
    Suffixed = "suffixed",
    /// A whole address.
    Address = "address",
    /// A postal code, an area code or coordinates.
    Code = "code",
    /// An unlisted facility, named after a town.
    Facility = "facility",

    // MeCab's reading.
    /// Long or in Latin letters, and so not tagged.
    Untagged = "untagged",
    /// Well known and set off by kana, and so not tagged either.
    Evident = "evident",
    TaggedPlace = "tagged_place",
    TaggedPerson = "tagged_person",
    TaggedProperNoun = "tagged_proper_noun",
    TaggedNoun = "tagged_noun",
    TaggedNouns = "tagged_nouns",
    TaggedNumber = "tagged_number",
    TaggedOther = "tagged_other",
    /// Its last character starts another word, as in 札幌|市内.
    Clipped = "clipped",
    AfterPerson = "after_person",
    AfterNoun = "after_noun",
    AfterNumber = "after_number",
    BeforePerson = "before_person",
    BeforeNoun = "before_noun",
    /// In katakana, and read as a person: ブライアン.
    ForeignPerson = "foreign_person",

    // Its neighbours.
    /// The only word of its text.
    Alone = "alone",
    /// In formal prose, such as a report, which has weights of its own.
    Formal = "formal",
    /// The first half of a compound that no cue explains, as in 宇治抹茶.
    InCompound = "in_compound",
    /// It only describes a noun that is used as a place, as in 札幌グランドホテルに着いた.
    DescribesPlace = "describes_place",
    /// It only describes a noun that is used as goods or a work, as in 京都の漬物が届いた.
    DescribesGoods = "describes_goods",
    /// In katakana, and more katakana touch it.
    InKatakana = "in_katakana",
    /// In katakana, and joined to more by a dot, as in ジョージ・ワシントン.
    InForeignName = "in_foreign_name",
    /// In Latin letters among other words in them, as in a title.
    InLatin = "in_latin",
    /// Inside quotation marks that hold more than the name.
    InTitle = "in_title",
    /// Before the number of a year, as an era's name is: 慶応4年.
    BeforeYear = "before_year",
    /// Next to another mention, as in 広島の府中.
    Chained = "chained",
    /// It cannot lie in the place that comes just before it, as in 高岡の富士山.
    Misplaced = "misplaced",
    /// The same after a place abroad, as in パリのディズニーランド.
    MisplacedAbroad = "misplaced_abroad",

    // Its other meanings.
    /// Also a surname, with nothing that marks it as a place.
    UnplacedSurname = "unplaced_surname",
    /// The same, and MeCab too reads it as a person.
    UnplacedPerson = "unplaced_person",
    /// Also a surname, and used as a person.
    PersonalSurname = "personal_surname",
    /// Also a surname, and before kanji that may be a given name.
    FullName = "full_name",
    /// Also a word or a brand, with nothing that marks it as a place.
    UnplacedWord = "unplaced_word",
    /// The same, and taken for where the writer is on weak signs, as in 大分寒い.
    UnplacedWordHere = "unplaced_word_here",
    /// Also a word or a brand, but used as a place.
    PlacedWord = "placed_word",
}

/// The bit of the first of the cues behind roles, which are features too.
pub const ROLE_CUES: usize = 64;

/// The features of one mention.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Context {
    /// A bit for each of [`FEATURES`], and from [`ROLE_CUES`] on for each cue of roles.
    pub bits: u128,
    /// How much more often places have such neighbours than other words do, in half log odds.
    pub neighbours: i8,
}

impl Context {
    pub fn set(&mut self, feature: Feature, on: bool) {
        self.bits |= u128::from(on) << feature as u32;
    }

    pub fn clear(&mut self, feature: Feature) {
        self.bits &= !(1 << feature as u32);
    }

    pub fn has(self, feature: Feature) -> bool {
        self.bits >> feature as u32 & 1 == 1
    }

    pub fn has_any(self, features: &[Feature]) -> bool {
        features.iter().any(|&feature| self.has(feature))
    }

    /// The odds that these features give.
    pub fn odds(self, weights: &Weights) -> f64 {
        let mut sum = weights.neighbours * f32::from(self.neighbours);
        let mut bits = self.bits;
        while bits != 0 {
            sum += weights.bits[bits.trailing_zeros() as usize];
            bits &= bits - 1;
        }
        f64::from(sum.clamp(-30.0, 30.0)).exp()
    }
}

/// The log odds that each part of a context adds.
pub struct Weights {
    /// For each of its bits.
    pub bits: [f32; 128],
    /// For each unit of its neighbours' score.
    pub neighbours: f32,
}
